import { readFileSync } from 'node:fs';

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples: readonly number[], share: number): number {
  const sorted = samples.toSorted((left, right) => left - right);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}

/** Prints a figure beside its goal. A benchmark reports; it never fails on speed. */
export function report(name: string, value: number, unit: string, goal: number | null, detail = ''): void {
  const judgement = goal === null ? '' : ` (goal ${goal}${unit}: ${value <= goal ? 'met' : 'MISSED'})`;
  console.log(`${name}: ${value.toFixed(value < 10 ? 2 : 0)}${unit}${judgement}${detail && `; ${detail}`}`);
}

/** On Linux only, as is the next. */
export function peakMegabytes(pid: number): number {
  return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** In user and kernel mode together. The kernel counts in hundredths of a second. */
export function processorMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}
