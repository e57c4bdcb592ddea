import type { TestContext } from 'vitest';
import { podman } from '../../../main/providers/sandbox/podman.ts';
import { Desk } from '../../support/cli.ts';
import { RunningCli } from '../../support/running-cli.ts';
import { pointAt } from '../desk.ts';
import { startFake } from '../fakes.ts';
import type { FakeId } from '../fakes.ts';

export const HELLO = '#cloud-config\nruncmd:\n  - echo "héllo ✓"\n';

/** A desk in front of a fake. Both end with the test, and so do the processes that `start` starts. */
export async function onCloud({ onTestFinished }: TestContext, id: FakeId, { boots = true } = {}) {
  const [desk, fake] = [new Desk(), await startFake(id, { boots })];
  const started: RunningCli[] = [];
  pointAt(desk, fake);
  desk.write('user-data', HELLO);
  onTestFinished(async () => {
    await Promise.all(started.map((cli) => cli.kill()));
    await fake.close();
    desk.remove();
  });
  const where = [`--provider=${id}`, `--ssh-port=${fake.sshPort}`];
  const launch = ['launch', ...where, '--yes', `--timeout=${boots ? 90 : 0.3}`];
  const start = (args: string[]) => started[started.push(new RunningCli(desk, args)) - 1] as RunningCli;
  return {
    desk,
    fake,
    where,
    start,
    launch: (...args: string[]) => desk.json([...launch, ...args]),
    startLaunch: (...args: string[]) => start([...launch, ...args]),
    /** In the newest guest, as root and not through SSH. */
    inGuest: (command: string) =>
      podman(['exec', fake.guests().at(-1)?.container ?? '', 'sh', '-c', command]),
  };
}
