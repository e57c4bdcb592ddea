// The files in v1 are what users of format 1 have on disk. They are never edited: a later release migrates them.
import { cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { typedAccounts } from '../../main/cloud/typed-accounts.ts';
import { readProject } from '../../main/inputs/project-folder.ts';
import { listRuns } from '../../main/runs/list.ts';
import { parseEvent } from '../../main/store/event-lines.ts';
import { findHome } from '../../main/store/home.ts';
import { readLedgerEntry } from '../../main/store/ledger.ts';
import { hasAgreed, listPresets } from '../../main/store/presets.ts';
import { readLesson } from '../../main/teach/lessons.ts';
import { loadDraft } from '../../main/workbench/draft.ts';
import { PreferenceStore } from '../../main/workbench/preferences.ts';
import { Desk } from '../support/cli.ts';

const V1 = fileURLToPath(new URL('v1', import.meta.url));
const [INSTANCE, GROUP] = ['f19253a229', '10b4e890f5'];

const text = (path: string) => readFileSync(join(V1, path), 'utf8');
const withoutVersion = ({ version: _version, ...fields }: Record<string, unknown>) => fields;

/** A copy, because reading may migrate. */
function home() {
  const desk = new Desk();
  onTestFinished(() => desk.remove());
  cpSync(join(V1, 'data'), desk.dataFolder, { recursive: true });
  return findHome(desk.dataFolder);
}

test('an instance and a group are still listed, with every field of their ledger entries', async () => {
  const copy = home();
  for (const id of [INSTANCE, GROUP])
    expect(await readLedgerEntry(copy, id)).toMatchObject(
      withoutVersion(JSON.parse(text(`data/ledger/${id}.json`))),
    );
  const { runs, problems } = await listRuns(copy, false);
  expect(problems).toEqual([]);
  expect(
    Object.fromEntries(runs.map(({ id, kind, exists, verdict }) => [id, [kind, exists, verdict]])),
  ).toEqual({
    [INSTANCE]: ['run', true, 'unreachable'],
    [GROUP]: ['group', true, 'unreachable'],
  });
});

test('every field of every recorded event is read', () => {
  const recordings = [
    ...readdirSync(join(V1, 'data/runs')).map((name) => text(`data/runs/${name}`)),
    gunzipSync(readFileSync(join(V1, 'lesson/recording.ndjson.gz'))).toString(),
  ];
  const lines = recordings.flatMap((recording) => recording.trimEnd().split('\n'));
  expect(lines.map((line) => parseEvent(Buffer.from(line), 'v1'))).toMatchObject(
    lines.map((line) => JSON.parse(line)),
  );
});

test('presets, what was agreed for them, and accounts', async () => {
  const copy = home();
  const [{ agreedTo, ...preset }] = JSON.parse(text('data/presets.json')).presets;
  expect(await listPresets(copy)).toMatchObject([preset]);
  expect(await hasAgreed(copy, preset.name, agreedTo)).toBe(true);
  expect(await typedAccounts(copy, 'aws')).toMatchObject(JSON.parse(text('data/accounts.json')).accounts);
});

test('a project, and the draft that holds it', async () => {
  const file = (name: string) => ({ name, bytes: readFileSync(join(V1, 'project', name)) });
  const project = {
    files: [
      { ...file('web.yaml'), merge: 'list(append)+dict(recurse_array)+str()' },
      { ...file('start.sh'), type: 'text/x-shellscript' },
    ],
    attachments: [{ ...file('app.conf'), path: '/etc/app.conf', mode: '0600' }],
    variables: { stage: 'test', licence: 'not-a-real-one' },
    secrets: ['licence'],
    checks: ['test -s /etc/app.conf'],
  };
  expect(await readProject(join(V1, 'project/firstboot.json'))).toMatchObject(project);
  const { settings } = JSON.parse(text('data/draft.json'));
  expect(await loadDraft(home())).toMatchObject({
    draft: { project, settings, isDirty: true },
    problem: null,
  });
});

test('what the window remembers', async () => {
  expect(await new PreferenceStore(home()).read()).toMatchObject(
    withoutVersion(JSON.parse(text('data/window.json'))),
  );
});

test('a lesson', async () => {
  expect(await readLesson(join(V1, 'lesson'))).toMatchObject(
    withoutVersion(parse(text('lesson/lesson.yaml'))),
  );
});
