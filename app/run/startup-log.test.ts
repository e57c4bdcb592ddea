import { describe, expect, test } from 'vitest';
import { NO_STARTUP_RUNS, readStartupLine } from './startup-log.ts';

function read(lines: string[]) {
  let runs = NO_STARTUP_RUNS;
  const output: { line: number; text: string }[] = [];
  for (const [index, text] of lines.entries()) {
    const result = readStartupLine(runs, { line: index + 1, text }, () => [...output]);
    runs = result.runs;
    if (result.output !== null) output.push({ line: index + 1, text: result.output });
  }
  return { ...runs, output: output.map(({ text }) => text) };
}

describe.each([
  {
    runner: 'older',
    lead: '2021/05/04 10:00:00 GCEMetadataScripts: ',
    prints: 'startup-script: ',
    fails: 'startup-script exit status 3',
  },
  {
    runner: 'newer',
    lead: '',
    prints: 'Metadata key("startup-script"), command("/bin/bash"): ',
    fails: 'Script "startup-script" failed with error: exit status 3',
  },
])('the $runner runner', ({ lead, prints, fails }) => {
  const [found, none, succeeds] = [
    'Found startup-script in metadata.',
    'No startup scripts to run.',
    'startup-script exit status 0',
  ];
  const journal = (...lines: string[]) => read(lines.map((line) => lead + line));

  test('a script that ends well', () => {
    expect(journal(found, `${prints}  hello`, succeeds)).toMatchObject({
      search: { isFound: true, line: 1 },
      failure: null,
      output: ['  hello'],
    });
  });

  test('a failure has its status and the output before it, and outlasts a later boot', () => {
    expect(journal(found, `${prints}oops`, fails, none, found, succeeds)).toMatchObject({
      search: { isFound: true, line: 1 },
      failure: { line: 3, status: 3, before: [{ text: 'oops' }] },
    });
  });

  test("a script cannot speak in the runner's name", () => {
    expect(journal(none, prints + found, prints + fails)).toMatchObject({
      search: { isFound: false },
      failure: null,
      output: [found, fails],
    });
  });
});

test('a script from a URL fails too, and so does one that was killed', () => {
  expect(read(['startup-script-url exit status 100']).failure?.status).toBe(100);
  expect(read(['Script "startup-script" failed with error: signal: killed']).failure).toMatchObject({
    status: null,
  });
});
