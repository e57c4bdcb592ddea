import { describe, expect, test } from 'vitest';
import { gate } from '../../support/machine.ts';
import { namesIn, recordedEvents, recordedLog } from '../../support/running-cli.ts';
import type { RunningCli } from '../../support/running-cli.ts';
import { ageLocks, ledgerOf, makesInstance, ours } from '../desk.ts';
import { FAKE_IDS } from '../fakes.ts';
import type { Call, FakeCloud } from '../fakes.ts';
import { onCloud } from './on-cloud.ts';

const NARROW = '--ssh-from=127.0.0.1';

/** Kills the process at the first write that `isDue` picks, just before the API acts on it or just after. */
async function killAt(
  fake: FakeCloud,
  cli: RunningCli,
  when: 'before' | 'after',
  isDue: (call: Call) => boolean,
) {
  let wasKilled = false;
  fake.intercept = async (call, proceed) => {
    if (wasKilled || !call.isWrite || !isDue(call)) return proceed();
    wasKilled = true;
    if (when === 'after') await proceed();
    await cli.kill();
    return Response.error();
  };
  await cli.result();
  fake.intercept = null;
  return wasKilled;
}

describe.concurrent.each(FAKE_IDS)('%s', (id) => {
  test('killed at each step of a create, it leaves nothing unknown, doubled or left over', async (context) => {
    const { desk, fake, start, startLaunch } = await onCloud(context, id, { boots: false });
    const before = fake.resources();
    let steps = 0;
    for (let hasMore = true; hasMore; steps += 1) {
      for (const when of ['before', 'after'] as const) {
        let writes = 0;
        await killAt(fake, startLaunch('user-data', NARROW), when, (call) => {
          hasMore = !makesInstance(call);
          return writes++ === steps;
        });
      }
    }
    expect(steps).toBeGreaterThanOrEqual(3);
    expect(ledgerOf(desk)).toHaveLength(2 * steps);

    ageLocks(desk);
    const { json, stderr } = await desk.json(['resume']);
    // Only the last launch came as far as an instance. It is adopted and watched, and not asked for again.
    expect(json.destroyed, stderr).toHaveLength(2 * steps - 1);
    expect(json.runs).toMatchObject([{ verdict: 'unreachable', destroyed: false }]);
    expect(fake.calls.filter(makesInstance)).toHaveLength(2);
    expect(fake.guests()).toHaveLength(1);
    const { found } = (await desk.json(['sweep', `--provider=${id}`, '--all', '--dry-run'])).json;
    expect(found).toMatchObject([{ id: json.runs[0].id }]);

    // The same for its destroy: each restart is killed at the next call that it has not made before.
    const killed = new Set<string>();
    let args = ['destroy', json.runs[0].id];
    for (let when: 'before' | 'after' = 'before'; ; when = when === 'before' ? 'after' : 'before') {
      const isNew = ({ action }: Call) =>
        !killed.has(`${when} ${action}`) && Boolean(killed.add(`${when} ${action}`));
      const wasKilled = await killAt(fake, start(args), when, isNew);
      if (!wasKilled) break;
      expect(ledgerOf(desk)).toHaveLength(1);
      ageLocks(desk);
      args = ['resume'];
    }
    expect(killed.size).toBeGreaterThanOrEqual(4);
    expect(fake.resources()).toEqual(before);
    expect([...namesIn(desk, 'ledger'), ...namesIn(desk, 'keys')]).toEqual([]);
  });

  test('a create that gets no answer is looked up, and not repeated', async (context) => {
    const { fake, launch } = await onCloud(context, id, { boots: false });
    fake.intercept = async (call, proceed) =>
      makesInstance(call) ? proceed().then(() => Response.error()) : proceed();
    const { json, stderr } = await launch('user-data', '--rm', '--verbose');
    expect(stderr).toContain('Looking for it, rather than asking twice');
    expect(json).toMatchObject({ verdict: 'unreachable', destroyed: true });
    expect(fake.calls.filter(makesInstance)).toHaveLength(1);
    expect(ours(fake)).toEqual([]);
  });
});

test.concurrent('a watch that was killed is resumed, with each line once, and --rm still holds', async (context) => {
  const { desk, fake, startLaunch, inGuest } = await onCloud(context, 'aws');
  desk.write('count.sh', `#!/bin/sh\nseq -f 'line %g' 1 50\n${gate('crash')}\nseq -f 'line %g' 51 100\n`);
  const cli = startLaunch('count.sh', '--rm', '--check=true');
  await cli.says('line 50');
  await cli.kill();
  await inGuest('touch /var/tmp/gate-crash');
  ageLocks(desk);
  expect((await desk.json(['list'])).json.runs).toMatchObject([{ phase: 'abandoned', exists: true }]);

  const { json, exitCode } = await desk.json(['resume']);
  expect([json.verdict, exitCode]).toEqual(['ready', 0]);
  expect(json.runs).toMatchObject([
    { checks: [{ exitCode: 0 }], delivery: { status: 'verified' }, destroyed: true },
  ]);
  const events = recordedEvents(desk);
  const numbered = Array.from({ length: 100 }, (_, index) => `line ${index + 1}`);
  expect(String(recordedLog(events, 'output')).match(/^line \d+/gm)).toEqual(numbered);
  expect(String(recordedLog(events, 'console')).split("running 'init-local'")).toHaveLength(2);
  expect(ours(fake)).toEqual([]);
});
