import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { settingsSchema } from '../../app/contract/documents.ts';
import { findHome } from '../store/home.ts';
import type { Home } from '../store/home.ts';
import { openPath, readUsersFile, saveDocument } from './documents.ts';
import { loadDraft, saveDraft } from './draft.ts';

let folder: string;
let home: Home;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
  home = findHome(join(folder, 'data'));
  mkdirSync(home.keys, { recursive: true });
  writeFileSync(join(home.keys, 'a'), 'a private key');
});
afterEach(() => rmSync(folder, { recursive: true }));

const project = {
  files: [{ name: 'a.gz', bytes: Buffer.from([0x1f, 0x8b, 0xff]), merge: 'list(append)' }],
  attachments: [{ name: 'b', bytes: Buffer.from([0]), path: '/b', mode: '0600' }],
  variables: { greeting: 'grüezi' },
  checks: ['true'],
};

test('a launch key reaches the window neither by its path, nor by a link, nor through a project', async () => {
  symlinkSync(join(home.keys, 'a'), join(folder, 'link'));
  writeFileSync(
    join(folder, 'firstboot.json'),
    JSON.stringify({ version: 1, parts: [{ file: 'data/keys/a' }] }),
  );
  const refusal = { code: 'private-folder' };
  await expect(readUsersFile(home, join(home.keys, 'a'), false)).rejects.toMatchObject(refusal);
  await expect(openPath(home, join(folder, 'link'), undefined)).rejects.toMatchObject(refusal);
  await expect(openPath(home, folder, undefined)).rejects.toMatchObject(refusal);
  await expect(
    saveDocument(home, project, { kind: 'project', path: home.ledger, hashes: {} }, true),
  ).rejects.toMatchObject(refusal);
});

test("a project opens as it was saved, and a stranger's file in its way stops all writing", async () => {
  const location = { kind: 'project' as const, path: join(folder, 'site'), hashes: {} };
  mkdirSync(location.path);
  writeFileSync(join(location.path, 'b'), 'theirs');
  expect(await saveDocument(home, project, location, false)).toEqual({
    conflicts: [join(location.path, 'b')],
  });
  expect(readdirSync(location.path)).toEqual(['b']);

  const saved = await saveDocument(home, project, location, true);
  expect(await openPath(home, location.path, undefined)).toEqual({ project, ...saved });
});

test("Terraform's output is never taken for the place to save its user-data", async () => {
  const resources = [{ address: 'a.b', type: 'a', values: { user_data: '#!/bin/sh\n' } }];
  const path = join(folder, 'plan.json');
  writeFileSync(path, JSON.stringify({ format_version: '1.2', values: { root_module: { resources } } }));
  expect(await openPath(home, path, undefined)).toMatchObject({
    project: { files: [{ name: 'plan.json#a.b' }] },
    location: null,
  });
});

test('a draft comes back byte for byte, and only its owner may read it', async () => {
  const draft = { project, location: null, isDirty: true, settings: settingsSchema.parse({ trace: true }) };
  await saveDraft(home, draft);
  expect(await loadDraft(home)).toEqual({ draft: { ...draft, version: 1 }, problem: null });
  expect(statSync(home.draft).mode & 0o777).toBe(0o600);
});

test.each(['{"version":1,"proj', '{"version":2}'])('the unreadable draft %s is kept', async (text) => {
  writeFileSync(home.draft, text);
  const { draft, problem } = await loadDraft(home);
  expect(draft).toBeNull();
  expect(readFileSync(/kept as (.+)\.$/.exec(problem ?? '')?.[1] ?? '', 'utf8')).toBe(text);
});
