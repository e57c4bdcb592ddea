import { CLOUD_IDS } from '../../../app/contract/launch-terms.ts';
import { formatPrice, formatTimeLeft, plural } from '../../../app/contract/wording.ts';
import type { RunState } from '../../../app/run/fold.ts';
import { loadCloud } from '../../providers/registry.ts';
import { listRuns } from '../../runs/list.ts';
import type { Home } from '../../store/home.ts';
import { say } from './output.ts';

/** Even under --quiet: an instance that nobody remembers is the second worst thing that can happen. */
export async function remindIfLeft(
  home: Home,
  { id, provider }: Pick<RunState, 'id' | 'provider'>,
  name = 'The instance',
): Promise<void> {
  const left =
    provider === null
      ? []
      : (await listRuns(home, false)).runs.filter((run) => run.id === id || run.fleet === id);
  const [first] = left;
  if (!first) return;
  const { order, kind } = first;
  const count = left.reduce((sum, { usage }) => sum + usage.instances, 0);
  const subject =
    kind === 'group'
      ? `The group of ${count}`
      : first.id === id
        ? name
        : `The fleet of ${plural(count, 'instance')}`;
  const price =
    typeof order?.hourlyPrice === 'number'
      ? `, at about ${formatPrice(order.hourlyPrice * count)} an hour`
      : '';
  say(
    '',
    `${subject} is still running${order ? ` and billing${price}` : ''}. To remove it: firstboot destroy ${id}`,
  );

  const cloudId = CLOUD_IDS.find((candidate) => candidate === provider);
  if (!cloudId || !order?.expiresAt) return;
  const then =
    kind === 'run' && (await loadCloud(cloudId)).form.enforcesTtl
      ? 'The provider deletes it then.'
      : 'It goes then only if the Firstboot window is open, or once you run "firstboot sweep".';
  say(
    '',
    `Its time to live ends at ${order.expiresAt} (${formatTimeLeft(order.expiresAt, Date.now())}). ${then}`,
  );
}
