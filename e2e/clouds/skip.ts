import type { TestContext } from 'vitest';

/** The default reporter counts a skipped test, but does not show why it was skipped. */
export function skipUnless(condition: unknown, why: string, { skip, task }: TestContext): asserts condition {
  if (condition) return;
  console.warn(`Skipped "${task.name}": ${why}`);
  skip(why);
}
