import { constants } from 'node:os';
import type { z } from 'zod';
import { FirstbootError } from '../../../app/errors.ts';
import type { FaultKind } from '../../../app/errors.ts';
import { codeOf, explain } from '../../store/system-errors.ts';
import { paint, printJson, say } from './output.ts';

export const EXIT_CODES: Record<FaultKind | 'internal', number> = {
  usage: 64,
  refused: 65,
  provider: 69,
  internal: 70,
};

export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: NodeJS.Signals) {
    super(`Stopped by ${signal} before a verdict.`);
    this.exitCode = 128 + constants.signals[signal];
  }
}

export function usage(message: string): FirstbootError {
  return new FirstbootError('usage', 'usage', message);
}

export function parseOrRefuse<Output>(schema: z.ZodType<Output>, flags: object): Output {
  const parsed = schema.safeParse(flags);
  if (parsed.success) return parsed.data;
  throw usage(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join('; '));
}

/** Standard output has room for one error, so the others go to standard error. */
export function throwFirst(errors: unknown[]): void {
  for (const error of errors.slice(1)) reportFailure(error, false);
  if (errors.length > 0) throw errors[0];
}

/** Says what went wrong, on both streams if JSON was asked for, and gives the exit code. */
export function reportFailure(error: unknown, asJson: boolean): number {
  const { code, exitCode } = classify(error);
  const message = explain(error);
  say(
    `${paint('red', 'firstboot:')} `,
    code === 'internal' ? `This is a bug in Firstboot.\n${(error as Error).stack ?? message}` : message,
  );
  const findings = error instanceof Error && 'findings' in error ? { findings: error.findings } : {};
  if (asJson) printJson({ error: { code, message }, ...findings });
  return exitCode;
}

function classify(error: unknown): { code: string; exitCode: number } {
  if (error instanceof FirstbootError) return { code: error.code, exitCode: EXIT_CODES[error.kind] };
  if (error instanceof Interrupted) return { code: 'interrupted', exitCode: error.exitCode };
  return { code: codeOf(error), exitCode: EXIT_CODES.internal };
}
