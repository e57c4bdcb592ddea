import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect } from 'vitest';
import { globalFlags, isRemote, podmanHas } from '../../main/providers/sandbox/podman.ts';
import { findHome } from '../../main/store/home.ts';
import { removeLedgerEntry, writeLedgerEntry } from '../../main/store/ledger.ts';
import type { Desk } from '../support/cli.ts';
import { launch } from '../support/guest.ts';
import { gate, test } from '../support/machine.ts';
import { namesIn, recordedEvents, until } from '../support/running-cli.ts';

const QUICK = '#!/bin/sh\necho quick\n';
const ENDLESS = `#!/bin/sh\necho under way\n${gate('never')}\n`;

function runIdAt(desk: Desk): string {
  const [start] = recordedEvents(desk);
  if (start?.type !== 'started') throw new Error('No run has started.');
  return start.id;
}

async function leftOf(desk: Desk) {
  return {
    container: await podmanHas('container', `firstboot-${runIdAt(desk)}`),
    keys: namesIn(desk, 'keys'),
    ledger: namesIn(desk, 'ledger'),
  };
}

const NOTHING = { container: false, keys: [], ledger: [] };

describe.concurrent('an interrupted launch', () => {
  test.for([
    ['SIGINT', 'Creating the instance', ENDLESS, 130],
    ['SIGINT', 'Waiting for SSH', ENDLESS, 130],
    ['SIGINT', '│ under way', ENDLESS, 130],
    ['SIGINT', 'Running checks', QUICK, 130],
    ['SIGTERM', 'Logged in', ENDLESS, 143],
    ['SIGHUP', 'Created', ENDLESS, 129],
  ] as const)(
    'with --rm leaves nothing after %s at "%s"',
    async ([signal, moment, script, code], { desk, start }) => {
      desk.write('script.sh', script);
      const cli = start(['launch', 'script.sh', '--offline', '--rm', '--check=sleep 600']);
      await cli.says(moment);
      cli.signal(signal);
      const { exitCode, json } = await cli.result();
      expect([json.error.code, exitCode]).toEqual(['interrupted', code]);
      expect(await leftOf(desk)).toEqual(NOTHING);
      expect(recordedEvents(desk).map(({ type }) => type)).not.toContain('verdict');
    },
  );

  test('without --rm says that the instance is still there, even when quiet', async ({ desk, start }) => {
    desk.write('script.sh', ENDLESS);
    const cli = start(['launch', 'script.sh', '--offline', '--quiet']);
    await cli.until('the creation', () => recordedEvents(desk).some(({ type }) => type === 'created'));
    cli.signal('SIGINT');
    expect((await cli.result()).stderr).toContain(`firstboot destroy ${runIdAt(desk)}`);
    expect((await leftOf(desk)).container).toBe(true);
  });

  test.for(['Creating the instance', '│ under way'])(
    'stays listed and can be destroyed after kill -9 at "%s"',
    async (moment, { desk, start }) => {
      desk.write('script.sh', ENDLESS);
      const cli = start(['launch', 'script.sh', '--offline', '--rm']);
      await cli.says(moment);
      const id = runIdAt(desk);
      await until('the container', () => podmanHas('container', `firstboot-${id}`));
      await cli.kill();

      expect((await desk.json(['list'])).json.runs).toMatchObject([{ id, exists: true, verdict: null }]);
      expect((await desk.json(['destroy', id])).json).toEqual({ destroyed: [id], kept: [] });
      expect(await leftOf(desk)).toEqual(NOTHING);
    },
  );
});

describe.concurrent('list and destroy', () => {
  test('follow an instance from its launch to its end', async ({ desk }) => {
    const { id } = (await launch(desk, QUICK)).json;
    expect((await desk.run(['list'])).stdout).toMatch(
      new RegExp(`^${id} +user-data +sandbox .* ready +exists +- +-$`, 'm'),
    );

    const withoutPodman = await desk.json(['destroy', id], { env: { PATH: desk.folder } });
    expect([withoutPodman.json.error.code, withoutPodman.exitCode]).toEqual(['podman-missing', 69]);
    expect((await leftOf(desk)).ledger).toEqual([`${id}.json`]);

    expect((await desk.run(['destroy', id])).exitCode).toBe(0);
    expect(await leftOf(desk)).toEqual(NOTHING);
    expect((await desk.json(['list'])).json.runs).toEqual([]);
    expect((await desk.json(['list', '--all'])).json.runs).toMatchObject([
      { id, verdict: 'ready', exists: false },
    ]);
    expect((await desk.run(['destroy', id])).exitCode).toBe(0);
    expect((await desk.json(['destroy', '../other'])).json.error.code).toBe('unknown-run');
  });

  test('do not take an instance on another Podman for gone', async ({ desk }) => {
    const home = findHome(desk.dataFolder);
    const unknown = { host: null, user: null, hostKey: null };
    const entry = {
      id: 'far',
      name: 'far',
      provider: 'sandbox',
      createdAt: new Date().toISOString(),
      ...unknown,
    };
    await writeLedgerEntry(home, { ...entry, scope: 'another-podman' });
    const { json, exitCode } = await desk.json(['destroy', 'far']);
    expect([json.error.code, exitCode, namesIn(desk, 'ledger')]).toEqual([
      'launched-elsewhere',
      69,
      ['far.json'],
    ]);
    await removeLedgerEntry(home, 'far');
  });

  test('do not forget an instance whose files are damaged', async ({ desk }) => {
    const { id } = (await launch(desk, QUICK)).json;
    writeFileSync(join(desk.dataFolder, 'ledger', `${id}.json`), '{"version": 1, "id');
    const { json } = await desk.json(['list']);
    expect(json).toMatchObject({
      runs: [{ id, exists: true }],
      problems: [expect.stringContaining('damaged')],
    });

    writeFileSync(join(desk.dataFolder, 'runs', `${id}.ndjson`), '');
    expect((await desk.json(['destroy', '--all'])).json).toEqual({ destroyed: [id], kept: [] });
    expect([await podmanHas('container', `firstboot-${id}`), namesIn(desk, 'keys')]).toEqual([false, []]);
  });
});

describe.concurrent('Podman', () => {
  test('passes doctor', async ({ desk }) => {
    const { exitCode, json } = await desk.json(['doctor']);
    expect(json.checks).toContainEqual(expect.objectContaining({ id: 'image-debian-13', status: 'ok' }));
    expect(exitCode).toBe(0);
  });

  test('is named, with the way to get it, when it is missing', async ({ desk }) => {
    const env = { PATH: desk.folder };
    const doctor = await desk.json(['doctor'], { env });
    expect(doctor.json.checks).toMatchObject([{ status: 'problem', fix: expect.stringMatching(/podman/i) }]);
    expect(doctor.exitCode).toBe(69);

    desk.write('script.sh', QUICK);
    const { json, exitCode } = await desk.json(['launch', 'script.sh', '--offline'], { env });
    expect([json.error.code, exitCode]).toEqual(['podman-missing', 69]);
    expect([namesIn(desk, 'ledger'), namesIn(desk, 'keys')]).toEqual([[], []]);
  });

  test('works over its socket, as it must on macOS and Windows', async ({ desk, skip }) => {
    skip(isRemote(), 'Podman is remote here, so every other test already goes over its socket.');
    const socket = join(desk.folder, 'service', 'podman.sock');
    mkdirSync(join(desk.folder, 'service'));
    const args = [...globalFlags(), 'system', 'service', '--time=0', `unix://${socket}`];
    const service = execa('podman', args, { reject: false, stdio: 'ignore' });
    const env = { CONTAINER_HOST: `unix://${socket}` };
    try {
      await until('the socket', () => existsSync(socket));
      desk.write('script.sh', QUICK);
      const flags = ['--offline', '--rm', '--timeout=90', '--check=true'];
      const { json } = await desk.json(['launch', 'script.sh', ...flags], { env });
      expect(json).toMatchObject({ verdict: 'ready', delivery: { status: 'verified' }, destroyed: true });
      expect(await leftOf(desk)).toEqual(NOTHING);
    } finally {
      service.kill();
      await service;
    }
    // With the service gone nothing works, so the launch did go through it.
    expect((await desk.json(['doctor'], { env })).exitCode).toBe(69);
  });
});
