import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { presetSchema } from '../../app/contract/clouds.ts';
import { findHome } from './home.ts';
import { findPreset, hasAgreed, listPresets, noteAgreement, removePreset, savePreset } from './presets.ts';

const preset = (name: string, size?: string) => presetSchema.parse({ name, provider: 'vultr', size });

function newHome() {
  const home = findHome(mkdtempSync(join(tmpdir(), 'firstboot-presets-')));
  onTestFinished(() => rmSync(home.root, { recursive: true }));
  return home;
}

test('writers at the same time lose nothing', async () => {
  const home = newHome();
  await savePreset(home, preset('old'));
  await Promise.all([
    savePreset(home, preset('window')),
    savePreset(home, preset('cli')),
    noteAgreement(home, 'old', 'terms'),
  ]);
  expect((await listPresets(home)).map(({ name }) => name).toSorted()).toEqual(['cli', 'old', 'window']);
  expect(await hasAgreed(home, 'old', 'terms')).toBe(true);
});

test('an agreement holds for one preset and the same terms, outlasts an edit, and goes with the preset', async () => {
  const home = newHome();
  for (const name of ['dev', 'other']) await savePreset(home, preset(name));
  await noteAgreement(home, 'dev', 'small');
  await savePreset(home, preset('dev', 'large'));
  expect(await listPresets(home)).toEqual([preset('dev', 'large'), preset('other')]);
  const agreed = [
    hasAgreed(home, 'dev', 'small'),
    hasAgreed(home, 'dev', 'large'),
    hasAgreed(home, 'other', 'small'),
  ];
  expect(await Promise.all(agreed)).toEqual([true, false, false]);

  await removePreset(home, 'dev');
  await expect(findPreset(home, 'dev')).rejects.toMatchObject({ code: 'unknown-preset' });
  await savePreset(home, preset('dev'));
  expect(await hasAgreed(home, 'dev', 'small')).toBe(false);
});

test.for([
  ['newer-format', '{ "version": 2, "presets": {} }'],
  ['damaged-file', '{ "version": 1, "pres'],
] as const)('a file that is %s is refused and left alone', async ([code, content]) => {
  const home = newHome();
  writeFileSync(home.presets, content);
  await expect(listPresets(home)).rejects.toMatchObject({ code });
  await expect(savePreset(home, preset('dev'))).rejects.toMatchObject({ code });
  await expect(removePreset(home, 'dev')).rejects.toMatchObject({ code });
  expect(readFileSync(home.presets, 'utf8')).toBe(content);
});
