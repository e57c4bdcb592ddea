import type { CarrierId } from '../delivery/carriers.ts';
import type { EncodeOptions } from '../delivery/encode.ts';
import { FirstbootError } from '../errors.ts';
import type { SourceFile } from '../userdata/source.ts';
import type { Report } from './report.ts';

/** The faults in a file that also stop it from being encoded. They have been reported already. */
export const DAMAGE_CODES: ReadonlySet<string> = new Set(['gzip-damaged', 'gzip-ruined', 'mime-unreadable']);

export async function checkProvider(
  files: SourceFile[],
  provider: CarrierId,
  options: EncodeOptions,
  report: Report,
): Promise<void> {
  const { encode } = await import('../delivery/encode.ts');
  try {
    const { refusal } = await encode({ files }, provider, { ...options, allowEmpty: true });
    if (refusal && refusal.code !== 'empty-user-data') report(refusal.code, null, refusal.message);
  } catch (error) {
    if (!(error instanceof FirstbootError && DAMAGE_CODES.has(error.code))) throw error;
  }
}
