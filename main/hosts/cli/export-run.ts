import { existsSync } from 'node:fs';
import { SECRET_LABELS } from '../../../app/contract/share.ts';
import type { ExportFormat } from '../../../app/contract/share.ts';
import { toBytes } from '../../../app/userdata/bytes.ts';
import { recordingPath } from '../../runs/active-run.ts';
import { findHome, unknownRun } from '../../store/home.ts';
import { exportRun } from '../../teach/export-run.ts';
import type { JsonFlag } from './options.ts';
import { printBytes, printJson, say, warn } from './output.ts';

interface Flags extends JsonFlag {
  format: ExportFormat;
  redact: boolean;
}

export async function run(id: string, { format, redact, json }: Flags): Promise<number> {
  const path = recordingPath(findHome(), id);
  if (!existsSync(path)) throw unknownRun(id);
  const { text, hidden } = await exportRun({ path, format, isRedacted: redact });
  if (json) printJson({ content: text, hidden: hidden?.map(({ kind, count }) => ({ kind, count })) ?? null });
  else printBytes(toBytes(text));

  if (!hidden) warn('This export is not redacted, and may hold secrets.');
  else say(hidden.length > 0 ? 'Hidden:' : 'Nothing was found to hide.');
  for (const { kind, count, places, samples } of hidden ?? []) {
    say('  ', `${SECRET_LABELS[kind]}: ${count}, in ${places.join(', ')}`);
    for (const sample of samples) say('    │ ', sample);
  }
  return 0;
}
