import type { ReactNode } from 'react';
import { warningTime } from '../../app/contract/launch-terms.ts';
import { describeBilling } from '../../app/contract/wording.ts';
import type { Usage } from '../../app/contract/wording.ts';
import type { Ordered } from '../../app/run/events.ts';
import { useNow } from './use-now.ts';

/** The cost so far and the time that is left. */
export function Billing({ order, usage, since }: { order: Ordered; usage: Usage; since: number }): ReactNode {
  const now = useNow(1000);
  const isEnding = order.expiresAt !== null && now >= warningTime(since, Date.parse(order.expiresAt));
  return (
    <small
      className={`clip elapsed billing ${isEnding ? 'toned warning' : ''}`}
      title={`${order.size} in ${order.region}, in the account "${order.account}". Disks, addresses and traffic are billed on top.`}
    >
      {describeBilling(order, usage, now)}
    </small>
  );
}
