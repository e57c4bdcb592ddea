import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { extractFacts } from '../../app/cloud-config/extract-facts.ts';
import { FACTS } from '../../app/cloud-config/facts.ts';
import { mergeCloudConfigs } from '../../app/cloud-config/merge.ts';
import { MERGE_OPTIONS } from '../../app/cloud-config/mergers.ts';
import { toPlain } from '../../app/cloud-config/yaml-nodes.ts';
import { readYaml } from '../../app/cloud-config/yaml-reader.ts';
import { lint } from '../../app/lint/lint.ts';
import { TEMPLATES } from '../../app/lint/templates.ts';
import { readParts } from '../../app/userdata/parts.ts';
import { runInImage } from '../support/guest-image.ts';

const ORACLE = readFileSync(new URL('official-validator.py', import.meta.url), 'utf8');
const SCHEMA = '/usr/lib/python3/dist-packages/cloudinit/config/schemas/schema-cloud-config-v1.json';
const LIST_EXAMPLES = `import glob, json
print(json.dumps({path: open(path).read() for path in sorted(glob.glob("/usr/share/doc/cloud-init/examples/*.txt"))}))`;
const SEED = 1;

async function official<Result>(task: 'read' | 'validate' | 'merge', inputs: unknown[]): Promise<Result[]> {
  return JSON.parse(await runInImage(['python3', '-c', ORACLE, task], JSON.stringify(inputs)));
}

const check = (text: string, name = 'mutant') => lint([{ name, bytes: Buffer.from(text) }]);

let examples: { name: string; text: string }[] = [];
/** The valid examples and our templates, without their comments. */
let samples: string[] = [];

beforeAll(async () => {
  const shipped = Object.entries<string>(JSON.parse(await runInImage(['python3', '-c', LIST_EXAMPLES])))
    .map(([name, text]) => ({ name, text }))
    .filter(({ text }) => text.startsWith('#cloud-config\n'));
  const isValid = await official<boolean>(
    'validate',
    shipped.map(({ text }) => text),
  );
  examples = shipped.filter((_, index) => isValid[index]);
  samples = [...examples, ...TEMPLATES]
    .filter(({ text }) => text.startsWith('#cloud-config\n'))
    .map(({ text }) => text.replace(/^ *#.*\n/gm, ''))
    .filter((text) => text.trim() !== '');
});

test('the schema facts are those of the package', async () => {
  expect(FACTS).toEqual(extractFacts(JSON.parse(await runInImage(['cat', SCHEMA]))));
});

test('the valid examples give no error, except for keys that they do repeat', async () => {
  expect(examples.length).toBeGreaterThan(20);
  for (const { name, text } of examples) {
    const keys = text.split('\n').map((line) => line.split(':', 1)[0]);
    const isRepeated = (line: number) => keys.indexOf(keys[line - 1]) < line - 1;
    const errors = (await check(text, name)).filter(
      ({ severity, rule, line }) =>
        severity === 'error' && !(rule === 'duplicate-key' && isRepeated(line ?? 1)),
    );
    expect.soft(errors).toEqual([]);
  }
});

/** Every place in a parsed document, as a container and a key. */
function placesIn(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== 'object' || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key) => [
    [holder, key] as [typeof holder, string],
    ...placesIn(holder[key]),
  ]);
}

function mutateData(text: string, where: number, how: string, replacement: unknown): string {
  const { root } = readYaml(text, 'sample');
  const data: unknown = JSON.parse(JSON.stringify(root && toPlain(root)));
  const places = placesIn(data);
  const [holder, key] = places[where % places.length]!;
  if (how === 'rename') holder[`${key}x`] = holder[key];
  if (how === 'rename' || how === 'delete') delete holder[key];
  else holder[key] = how === 'wrap' ? [holder[key]] : replacement;
  return `#cloud-config\n${JSON.stringify(data, null, 1)}\n`;
}

function typos(count: number): string[] {
  const keys = [
    '',
    ' ',
    '  ',
    '\n',
    '\t',
    ': ',
    '- ',
    ' #',
    '\r\n',
    '---\n',
    '? ',
    '|\n',
    '>-\n',
    '&a ',
    '*a ',
    '!!str ',
    '<<: ',
    'no',
    '0',
    ...'"\'[]{},:\\%@!~.='.split(''),
  ];
  const typo = fc.tuple(
    fc.constantFrom(...samples),
    fc.noBias(fc.nat()),
    fc.nat(2),
    fc.constantFrom(...keys),
  );
  return fc.sample(typo, { seed: SEED, numRuns: count }).map(([text, where, cut, key]) => {
    const start = text.slice(0, 900);
    const at = where % start.length;
    return `#cloud-config\n${start.slice(0, at)}${key}${start.slice(at + cut, start.lastIndexOf('\n') + 1)}`;
  });
}

test('wherever the validator rejects a mutated cloud-config, lint at least warns', async () => {
  const value = fc.constantFrom<unknown>(
    null,
    true,
    -1,
    7,
    1.5,
    '',
    'word',
    [],
    ['word'],
    [1],
    [[]],
    [{}],
    {},
    { word: 1 },
  );
  const how = fc.constantFrom('rename', 'delete', 'wrap', 'replace', 'replace', 'replace');
  const mutation = fc.tuple(fc.constantFrom(...samples), fc.noBias(fc.nat()), how, value);
  const anyKey = fc.tuple(fc.constantFrom(...Object.keys(FACTS.keys)), value);
  const mutants = [
    ...fc.sample(mutation, { seed: SEED, numRuns: 900 }).map((args) => mutateData(...args)),
    ...fc
      .sample(anyKey, { seed: SEED, numRuns: 500 })
      .map(([key, item]) => `#cloud-config\n${key}: ${JSON.stringify(item)}\n`),
    ...typos(400),
  ];
  const isValid = await official<boolean>('validate', mutants);
  const rejected = mutants.filter((_, index) => !isValid[index]);
  expect(rejected.length).toBeGreaterThan(mutants.length / 3);

  // Some samples have warnings of their own, which must not stand in for the mutation's.
  const unrelated =
    /^(secret-in-user-data|default-user-dropped|password-unusable|ssh-key-invalid|jinja-header-missing)$/;
  const missed: string[] = [];
  for (const text of rejected)
    if (!(await check(text)).some(({ severity, rule }) => severity !== 'info' && !unrelated.test(rule)))
      missed.push(text);
  expect(missed).toEqual([]);
});

test('the YAML reader agrees with PyYAML', async () => {
  const scalars =
    'yes No y n ~ null 0644 0o644 08 0x1f 0b11 1_000 1e3 1.0e+3 .5 1. 22:22 1:60 190:20:30.15 2030-01-02 2030-13-01 = << a#b -1 +1 -'.split(
      ' ',
    );
  const texts = [...samples, ...scalars.map((text) => `a: ${text}`), ...typos(2500)];
  const theirs = await official<{ parses: boolean; value: unknown }>('read', texts);
  expect(theirs.filter(({ parses }) => !parses).length).toBeGreaterThan(100);
  texts.forEach((text, index) => {
    const { root, error } = readYaml(text, 'sample');
    const json = JSON.stringify(root && toPlain(root), (_, item) =>
      item?.type === 'Buffer' ? { bytes: Buffer.from(item.data).toString('base64') } : item,
    );
    expect.soft({ parses: !error, value: JSON.parse(json) }, text).toEqual(theirs[index]);
  });
});

test("the merged preview agrees with cloud-init's handler, under any rule", async () => {
  const leaf = fc.constantFrom<unknown>(
    'x',
    'y',
    1,
    null,
    [],
    ['p'],
    ['q', 'r'],
    [{ a: 1 }],
    [{ b: 2 }, ['s']],
  );
  const mapOf = (item: fc.Arbitrary<unknown>) =>
    fc.dictionary(fc.constantFrom('a', 'b'), item, { minKeys: 1 });
  const merger = (name: string) =>
    fc.subarray(MERGE_OPTIONS, { maxLength: 3 }).map((options) => `${name}(${options.join(',')})`);
  const rule = fc
    .tuple(merger('dict'), merger('list'), merger('str'))
    .chain((all) => fc.subarray(all).map((some) => some.join('+')));
  const part = fc.record({
    text: mapOf(fc.oneof(leaf, mapOf(leaf))).map((data) => `#cloud-config\n${JSON.stringify(data)}`),
    merge: rule,
  });
  const projects = fc.sample(fc.array(part, { minLength: 2, maxLength: 3 }), { seed: SEED, numRuns: 1000 });
  const theirs = await official('merge', projects);
  for (const [index, project] of projects.entries()) {
    const parts = await Promise.all(
      project.map(({ text, merge }) => readParts({ name: 'a', bytes: Buffer.from(text), merge })),
    );
    expect.soft(mergeCloudConfigs(parts.flat()).value, JSON.stringify(project)).toEqual(theirs[index]);
  }
});
