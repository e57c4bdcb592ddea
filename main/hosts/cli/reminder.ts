import { CLOUD_IDS } from '../../../app/contract/launch-terms.ts';
import { formatPrice, formatTimeLeft } from '../../../app/contract/wording.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { loadCloud } from '../../providers/registry.ts';
import type { Home } from '../../store/home.ts';
import { hasLedgerEntry } from '../../store/ledger.ts';
import { say } from './output.ts';

/** Even under --quiet: an instance that nobody remembers is the second worst thing that can happen. */
export async function remindIfLeft(
  home: Home,
  { id, provider, order }: Pick<RunState, 'id' | 'provider' | 'order'>,
  subject = 'The instance',
): Promise<void> {
  if (!(await hasLedgerEntry(home, id))) return;
  const price =
    typeof order?.hourlyPrice === 'number' ? `, at about ${formatPrice(order.hourlyPrice)} an hour` : '';
  say(
    '',
    `${subject} is still running${order ? ` and billing${price}` : ''}. To remove it: firstboot destroy ${id}`,
  );
  const cloudId = CLOUD_IDS.find((candidate) => candidate === provider);
  if (!cloudId || !order?.expiresAt) return;
  const then = (await loadCloud(cloudId)).form.enforcesTtl
    ? 'The provider deletes it then.'
    : 'It goes then only if the Firstboot window is open, or once you run "firstboot sweep".';
  say(
    '',
    `Its time to live ends at ${order.expiresAt} (${formatTimeLeft(order.expiresAt, Date.now())}). ${then}`,
  );
}
