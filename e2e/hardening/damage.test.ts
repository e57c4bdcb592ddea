import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { onCloud } from '../clouds/booted/on-cloud.ts';
import { ours } from '../clouds/desk.ts';
import { namesIn } from '../support/running-cli.ts';
import { filesIn, inWindow } from './rig.ts';

const IDLE = { boots: false };
const edit = (change: (text: string) => string | Buffer) => (path: string) =>
  writeFileSync(path, change(readFileSync(path, 'utf8')));

const DAMAGE = {
  empty: edit(() => ''),
  'cut short': edit((text) => text.slice(0, 40)),
  zeroed: edit((text) => Buffer.alloc(text.length)),
  garbage: edit(() => Buffer.from('\u00ff\u00fe\n[1, null]\n', 'latin1')),
  'a folder': (path: string) => {
    rmSync(path);
    mkdirSync(path);
  },
};
const newer = edit((text) => text.replace(/"version": ?1/, '"version":2'));

test.concurrent.for(Object.entries(DAMAGE))(
  'a ledger entry, a recording or a key that is %s hides no instance, and all can be destroyed',
  async ([, damage], context) => {
    const { desk, fake, launch } = await onCloud(context, 'digitalocean', IDLE);
    const fleet = (await launch('user-data', '--count=4')).json;
    const ids: string[] = fleet.runs.map(({ id }: { id: string }) => id);
    const [entry = '', recording = '', key = ''] = [
      `ledger/${ids[0]}.json`,
      `runs/${ids[1]}.ndjson`,
      `keys/${ids[2]}`,
    ].map((name) => join(desk.dataFolder, name));
    [entry, recording, key].forEach(damage);

    const { runs, problems } = (await desk.json(['list'])).json;
    expect(runs.map(({ id }: { id: string }) => id).toSorted()).toEqual(ids.toSorted());
    expect(problems).toHaveLength(2);
    for (const path of [entry, recording]) expect(problems.join()).toContain(path);
    expect((await desk.json(['watch', `--id=${ids[2]}`, '--timeout=0.3'])).json.error).toEqual({
      code: 'damaged-file',
      message: expect.stringContaining(key),
    });
    await inWindow(desk, async (api) => {
      const view = async (id = '') => (await api.runs.follow({ id, tag: null })).value;
      expect(await view(ids[0])).toMatchObject({ exists: true });
      expect((await view(fleet.id)).fleetView).toMatchObject({ isComplete: false, members: { length: 4 } });
    });

    expect((await desk.run(['destroy', '--all'])).exitCode).toBe(0);
    expect([ours(fake), namesIn(desk, 'ledger'), namesIn(desk, 'keys')]).toEqual([[], [], []]);
  },
);

test.concurrent("a newer release's ledger entry is left alone, and stops no other destroy", async (context) => {
  const { desk, fake, launch } = await onCloud(context, 'digitalocean', IDLE);
  const [{ id }] = (await launch('user-data', '--count=2')).json.runs;
  newer(join(desk.dataFolder, 'ledger', `${id}.json`));
  const { json, exitCode } = await desk.json(['destroy', '--all']);
  expect([exitCode, json.error.code]).toEqual([65, 'newer-format']);
  expect([fake.guests().length, namesIn(desk, 'ledger')]).toEqual([1, [`${id}.json`]]);
});

test.concurrent.for(['runs', 'keys', 'ledger'])(
  'a file in the place of %s is named, and nothing is created',
  async (name, context) => {
    const { desk, fake, launch } = await onCloud(context, 'digitalocean', IDLE);
    const { id } = (await launch('user-data')).json;
    const path = join(desk.dataFolder, name);
    rmSync(path, { recursive: true });
    writeFileSync(path, '');
    const complaint = `${path}: a file stands where a folder should be. Move that aside`;

    const { json, exitCode } = await launch('user-data');
    expect([exitCode, fake.guests().length]).toEqual([70, 1]);
    expect(json.error.message).toContain(complaint);
    const listed = (await desk.json(['list', '--all'])).json;
    // Without the ledger, "no instance is running" would be a guess.
    if (name === 'ledger') return expect(listed.error.message).toContain(complaint);
    expect(listed.runs).toContainEqual(expect.objectContaining({ id, exists: true }));
    expect((await desk.json(['destroy', '--all'])).json.destroyed).toEqual([id]);
    expect(ours(fake)).toEqual([]);
  },
);

test.concurrent.for(Object.entries({ ...DAMAGE, newer }))(
  'presets and accounts that are %s are named and never overwritten, and a catalog is fetched again',
  async ([kind, damage], context) => {
    const { desk, where } = await onCloud(context, 'digitalocean', IDLE);
    const sizes = ['catalog', 'sizes', where[0] ?? '', '--account=env'];
    const expected = (await desk.json(sizes)).json;
    const [catalog] = Object.keys(filesIn(desk.dataFolder));
    const padding = ' '.repeat(40);
    const presets = desk.write('data/presets.json', `{"version":1,${padding}"presets":[]}`);
    const accounts = desk.write('data/accounts.json', `{"version":1,${padding}"accounts":[]}`);
    [presets, accounts, join(desk.dataFolder, catalog ?? '')].forEach(damage);
    const before = filesIn(desk.dataFolder);

    const { json, exitCode } = await desk.json(['presets', 'save', 'new', '--provider=aws']);
    expect([exitCode, json.error.code]).toEqual([65, kind === 'newer' ? 'newer-format' : 'damaged-file']);
    expect(json.error.message).toContain(presets);
    expect((await desk.json(['accounts'])).json).toMatchObject({
      accounts: [{ name: 'env' }],
      problems: [expect.stringContaining(accounts)],
    });
    expect(filesIn(desk.dataFolder)).toEqual(before);
    expect((await desk.json(sizes)).json).toEqual(expected);
  },
);
