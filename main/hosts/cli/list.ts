import type { RunListing } from '../../../app/contract/views.ts';
import { formatDuration } from '../../../app/contract/wording.ts';
import { listRuns } from '../../runs/list.ts';
import { findHome } from '../../store/home.ts';
import type { JsonFlag } from './options.ts';
import { paint, print, printJson, say } from './output.ts';

const HEADINGS = ['ID', 'NAME', 'PROVIDER', 'HOST', 'AGE', 'VERDICT', 'INSTANCE'];

export async function run(flags: JsonFlag & { all?: boolean }): Promise<number> {
  const { runs, problems } = await listRuns(findHome(), flags.all ?? false);
  for (const problem of problems) say(`${paint('yellow', 'warning:')} `, problem);
  if (flags.json) printJson({ runs, problems });
  else if (runs.length > 0) printTable([HEADINGS, ...runs.map(toRow)]);
  // An entry that cannot be read may stand for a running instance.
  else if (problems.length === 0) say(flags.all ? 'There are no runs.' : 'No instance is running.');
  return 0;
}

function toRow({ id, name, provider, host, startedAt, verdict, phase, exists }: RunListing): string[] {
  const age = formatDuration(Date.now() - Date.parse(startedAt));
  const instance = provider === null ? '-' : exists ? 'exists' : 'destroyed';
  return [
    id,
    name,
    provider ?? '-',
    host ?? '-',
    age,
    verdict ?? (phase === 'watching' ? 'watching' : 'none'),
    instance,
  ];
}

function printTable(rows: string[][]): void {
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  for (const row of rows)
    print(
      '',
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}
