import Anser from 'anser';
import { MAX_ROWS_PER_READ } from '../../app/contract/logs.ts';
import type { LogView } from '../../app/contract/logs.ts';
import { plural } from '../../app/contract/wording.ts';
import { api } from '../connection/api.ts';
import { saveAsFile } from '../files/save-as-file.ts';
import { copyText } from '../ui/toasts.tsx';

const FILE_NAMES = {
  output: 'cloud-init-output.log',
  'cloud-init': 'cloud-init.log',
  startup: 'startup-script.log',
  console: 'console.log',
};

/** The rows that pass the filter. Of a long log, the last ones. */
export async function copyLog(view: LogView): Promise<void> {
  const { rows: total } = await api.logs.measure(view);
  const rows = await api.logs.read({
    ...view,
    row: Math.max(0, total - MAX_ROWS_PER_READ),
    count: MAX_ROWS_PER_READ,
  });
  // Pasted into a terminal, a control character would be obeyed.
  const text = rows.map((row) => `${Anser.ansiToText(row.text).replace(/[^\P{Cc}\t]/gu, '')}\n`).join('');
  copyText(text, `${total > rows.length ? 'the last ' : ''}${plural(rows.length, 'line')}`);
}

export function saveLog({ id, source }: LogView): Promise<boolean> {
  return saveAsFile('Save the whole log', FILE_NAMES[source], (path, overwrite) =>
    api.logs.save({ id, source, path, overwrite }),
  );
}
