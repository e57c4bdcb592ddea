import { expect, test } from 'vitest';
import { TOP_LEVEL, changed } from './calls.ts';
import { beginParsing, parseOrRecall } from './parse-cache.ts';

function round(...scripts: Parameters<typeof parseOrRecall>[]) {
  beginParsing();
  return scripts.map((script) => parseOrRecall(...script));
}

test('a script of the last round is recalled once, and only in the same surroundings', () => {
  const [first] = round(['reboot', TOP_LEVEL]);
  const inBranch = changed(TOP_LEVEL, { isConditional: true });
  const [elsewhere, same, twin] = round(['reboot', inBranch], ['reboot', TOP_LEVEL], ['reboot', TOP_LEVEL]);
  expect(elsewhere?.calls).toMatchObject([{ name: 'reboot', isConditional: true }]);
  expect(same).toBe(first);
  expect(twin?.calls[0]).not.toBe(same?.calls[0]);
});

test('a script is forgotten after a round without it, and a huge one is never kept', () => {
  const [small] = round(['true', TOP_LEVEL]);
  const huge = `# ${'x'.repeat(300_000)}`;
  const [first] = round([huge, TOP_LEVEL]);
  const [second, again] = round([huge, TOP_LEVEL], ['true', TOP_LEVEL]);
  expect(second).not.toBe(first);
  expect(again).not.toBe(small);
});
