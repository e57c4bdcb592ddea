import { expect, test } from 'vitest';
import { editorSchema } from './editor-schema.ts';
import { FACTS } from './facts.ts';
import { ACCOUNT_TEXTS } from './hover/accounts.ts';
import { SOFTWARE_TEXTS } from './hover/software.ts';
import { SYSTEM_TEXTS } from './hover/system.ts';
import { WORK_TEXTS } from './hover/work.ts';

interface Schema {
  description?: string;
  doNotSuggest?: boolean;
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema;
  anyOf?: Schema[];
}

function keysOf(schema: Schema, parent = ''): [string, Schema][] {
  return [
    ...Object.entries(schema.properties ?? {}).flatMap(([key, inner]): [string, Schema][] => [
      [parent + key, inner],
      ...keysOf(inner, `${parent}${key}.`),
    ]),
    ...[schema.items ?? [], schema.additionalProperties ?? [], schema.anyOf ?? []]
      .flat()
      .flatMap((inner) => keysOf(inner, parent)),
  ];
}

const keys = new Map(keysOf(editorSchema()));
const hasText = (path: string) => /^(?!Module:|Deprecated).{10}/.test(keys.get(path)?.description ?? '');

test('every key of every module has text', () => {
  const wanted = [...Object.values(FACTS.modules).flat(), ...Object.keys(FACTS.keys)];
  expect(wanted.filter((key) => !hasText(key))).toEqual([]);
});

test.each(['users', 'user', 'write_files', 'apt', 'chpasswd', 'power_state', 'ntp', 'fs_setup', 'swap'])(
  'the keys inside %s have text',
  (outer) => {
    const nested = [...keys.keys()].filter((path) => new RegExp(`^${outer}\\.[^.]+$`).test(path));
    expect(nested.length).toBeGreaterThan(2);
    expect(nested.filter((path) => !hasText(path))).toEqual([]);
  },
);

test('no text is for a key that does not exist', () => {
  const written = Object.keys({ ...ACCOUNT_TEXTS, ...SOFTWARE_TEXTS, ...SYSTEM_TEXTS, ...WORK_TEXTS });
  expect(written.filter((path) => !keys.has(path))).toEqual([]);
});

test('a deprecated key is explained but not suggested', () => {
  expect(keys.get('users.lock-passwd')).toMatchObject({
    description: expect.stringContaining('`users.lock_passwd`'),
    doNotSuggest: true,
  });
});

test('the schema holds no null default, which breaks completion', () => {
  expect(JSON.stringify(editorSchema())).not.toContain('"default":');
});
