import { readFileSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe } from 'vitest';
import { test } from '../support/guest.ts';

const CORPUS = fileURLToPath(new URL('../corpus/', import.meta.url));
// These leave no trace at run time. Only `check` can catch them.
const TRACELESS = [
  'duplicate-key',
  'mime-list-overwritten',
  'jinja-header-missing',
  'smart-quotes',
  'unrendered-template-variable',
];
const ON_DEBIAN_12 = [
  'boothook-without-shebang',
  'header-missing',
  'jinja-undefined-variable',
  'permissions-decimal',
  'reboot-in-runcmd',
  'runcmd-fails-in-middle',
  'tab-indent',
  'write-files-deferred-owner',
];

const cases = readdirSync(CORPUS, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => ({
    name,
    path: `${CORPUS}${name}/user-data`,
    ...JSON.parse(readFileSync(`${CORPUS}${name}/case.json`, 'utf8')),
  }));
const boots = [
  ...cases.map((entry) => ({ ...entry, image: 'debian-13' })),
  ...cases
    .filter(({ name }) => ON_DEBIAN_12.includes(name))
    .map((entry) => ({ ...entry, image: 'debian-12' })),
];

describe.concurrent('the corpus, launched verbatim', () => {
  test.for(boots)('$name on $image', async (entry, { desk, expect }) => {
    const neverEnds = entry.cloud_init === null || entry.cloud_init.status === 'running';
    const flags = [
      '--verbatim',
      '--offline',
      '--rm',
      `--image=${entry.image}`,
      `--timeout=${neverEnds ? 15 : 90}`,
    ];
    const { json: run } = await desk.json(['launch', entry.path, ...flags]);

    if (entry.works) {
      const worst = entry.cloud_init.extended_status === 'done' ? ['ready'] : ['ready', 'degraded'];
      expect(worst, JSON.stringify(run.causes)).toContain(run.verdict);
    } else if (TRACELESS.includes(entry.name)) {
      const { json: checked } = await desk.json(['check', entry.path]);
      expect(checked.findings).toContainEqual(expect.objectContaining({ line: entry.line }));
      // Lint plays no part in the verdict.
      expect(run.verdict).toBe('ready');
    } else {
      expect(run.verdict).not.toBe('ready');
      expect(run.causes[0]).toMatchObject({ file: entry.path, line: entry.line, fix: expect.any(String) });
    }
  });
});
