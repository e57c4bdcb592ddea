import { formatBytes } from '../contract/wording.ts';
import type { Carried, Delivery, Fingerprint } from './events.ts';
import type { RunState } from './fold.ts';

export type HopName = 'editor' | 'request' | 'provider' | 'guest';

/** What one hop on the way to the guest holds. Size and hash are those of the decoded bytes. */
export interface Hop {
  hop: HopName;
  status: Delivery['status'];
  bytes: number | null;
  sha256: string | null;
}

type Known = Pick<RunState, 'sent' | 'hops' | 'delivery' | 'startupScript'>;

export function chainOfCustody(state: Known, of: Carried = 'user-data'): Hop[] {
  const isUserData = of === 'user-data';
  const sent = isUserData ? state.sent : state.startupScript;
  if (!sent) return [];
  const guest = isUserData ? state.delivery : null;
  const between = state.hops
    .filter((hop) => hop.of === of)
    // Only the guest decides. Unless it lacks them too, an API that shows no bytes may just not return them.
    .map(({ hop, status, held }) =>
      status === 'missing' && hop === 'provider' && isUserData && guest?.status !== 'missing'
        ? row(hop, 'unverified', null)
        : row(hop, status, held),
    );
  return [
    row('editor', 'verified', sent),
    ...between,
    row('guest', guest?.status ?? 'unverified', guest?.held),
  ];
}

function row(hop: HopName, status: Hop['status'], held: Fingerprint | null | undefined): Hop {
  return { hop, status, bytes: held?.bytes ?? null, sha256: held?.sha256 ?? null };
}

/** The first hop that does not hold what was sent. */
export function firstBrokenHop(chain: readonly Hop[]): HopName | null {
  return chain.find(({ status }) => status === 'missing' || status === 'altered')?.hop ?? null;
}

export function describeChain(chain: readonly Hop[]): string {
  const describe = ({ bytes, sha256 }: Hop): string =>
    bytes === null
      ? 'not read'
      : `${formatBytes(bytes)}${bytes > 0 ? `, SHA-256 ${sha256?.slice(0, 16)}…` : ''}`;
  return chain.map((hop) => `${`${hop.hop}:`.padEnd(10)}${describe(hop)}`).join('\n');
}
