import { register } from 'node:module';
import type { Input, Target } from './targets.ts';

register('../../support/raw-imports.mjs', import.meta.url);
const { TARGETS } = await import('./targets.ts');

// Only for a hunt by hand. Unlike the clock, it does not depend on what else the machine does.
const SLOW_MS = Number(process.env['FUZZ_SLOW_MS'] ?? Infinity);

async function answer({ target, input }: { target: Target; input: Input }) {
  try {
    const before = process.cpuUsage();
    await TARGETS[target](input, process.cwd());
    const ms = Math.round(process.cpuUsage(before).user / 1000);
    process.send?.({ problem: ms > SLOW_MS ? `It took ${ms} ms of processor time.` : null });
  } catch (error) {
    process.send?.({ problem: String((error as Error).stack ?? error).slice(0, 1500) });
  }
}

process.on('message', (message) => void answer(message as never));
process.send?.({ problem: null });
