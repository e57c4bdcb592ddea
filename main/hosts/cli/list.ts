import type { RunListing } from '../../../app/contract/views.ts';
import { costSoFar, formatDuration, formatPrice, formatTimeLeft } from '../../../app/contract/wording.ts';
import { listRuns } from '../../runs/list.ts';
import { findHome } from '../../store/home.ts';
import type { JsonFlag } from './options.ts';
import { printJson, printTable, say, warn } from './output.ts';

const HEADINGS = ['ID', 'NAME', 'PROVIDER', 'HOST', 'AGE', 'VERDICT', 'INSTANCE', 'COST', 'TIME TO LIVE'];

export async function run(flags: JsonFlag & { all?: boolean }): Promise<number> {
  const { runs, problems } = await listRuns(findHome(), flags.all ?? false);
  problems.forEach(warn);
  if (flags.json)
    printJson({ runs: runs.map((listing) => ({ ...listing, costSoFar: costOf(listing) })), problems });
  else if (runs.length > 0) printTable([HEADINGS, ...runs.map(toRow)]);
  // An entry that cannot be read may stand for a running instance.
  else if (problems.length === 0) say(flags.all ? 'There are no runs.' : 'No instance is running.');
  return 0;
}

function costOf({ exists, order, usage }: RunListing): number | null {
  return exists && order ? costSoFar(order.hourlyPrice, usage, Date.now()) : null;
}

function toRow(listing: RunListing): string[] {
  const { id, name, provider, host, startedAt, verdict, phase, exists, order, kind, usage } = listing;
  const cost = costOf(listing);
  const age = formatDuration(Date.now() - Date.parse(startedAt));
  const instance =
    provider === null
      ? '-'
      : exists
        ? kind === 'run'
          ? 'exists'
          : `${kind} of ${usage.instances}`
        : 'destroyed';
  return [
    id,
    name,
    provider ?? '-',
    host ?? '-',
    age,
    verdict ?? (phase === 'watching' ? 'watching' : 'none'),
    instance,
    cost === null ? '-' : formatPrice(cost),
    exists && order ? formatTimeLeft(order.expiresAt, Date.now()) : '-',
  ];
}
