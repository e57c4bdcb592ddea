// The firewall rules of a launch, whether it is of one instance or of a group.
import { z } from 'zod';
import { ANYWHERE } from '../../../app/cloud/firewall.ts';
import type { Maker, Order } from '../../cloud/cloud.ts';
import type { Rest } from '../../cloud/rest.ts';
import { operate } from './compute.ts';
import { subnetPath } from './request.ts';

// Ahead of the default network's rule that opens SSH to all, and of rules made with the default priority.
const ALLOW_PRIORITY = 900;

export async function makeGroundwork(rest: Rest, project: string, order: Order, maker: Maker): Promise<void> {
  const { mark, region, placement } = order;
  const firewalls = firewallsFor(order);
  const subnet = firewalls.length > 0 && placement.subnet && subnetPath(placement.subnet, project, region);
  const { network } = subnet
    ? await rest.get(`/${subnet}`, z.object({ network: z.string() }))
    : { network: 'global/networks/default' };
  for (const { kind, ...rule } of firewalls) {
    const name = `${mark.text}-${kind}`;
    // A firewall rule has no labels.
    const body = {
      name,
      description: mark.text,
      network,
      direction: 'INGRESS',
      targetTags: [mark.text],
      ...rule,
    };
    await maker.make(kind, async () => {
      await operate(
        rest,
        { method: 'POST', url: rest.url(`/projects/${project}/global/firewalls`), body },
        maker.signal,
      );
      return `global/firewalls/${name}`;
    });
  }
}

function firewallsFor({ rules, placement }: Order): ({ kind: string } & Record<string, unknown>)[] {
  const tcp = (ports: number[]): object[] => [{ IPProtocol: 'tcp', ports: ports.map(String) }];
  const narrowed = rules.find(({ sources }) => !sources.includes(ANYWHERE));
  const open = rules.filter((rule) => rule !== narrowed).map(({ port }) => port);
  const toAll = { kind: 'firewall', priority: ALLOW_PRIORITY, sourceRanges: [ANYWHERE], allowed: tcp(open) };
  const ssh = tcp([placement.sshPort]);
  const toSome = [
    { kind: 'ssh-allow', priority: ALLOW_PRIORITY, sourceRanges: narrowed?.sources, allowed: ssh },
    { kind: 'ssh-deny', priority: ALLOW_PRIORITY + 1, sourceRanges: [ANYWHERE], denied: ssh },
  ];
  return [...(open.length > 0 ? [toAll] : []), ...(narrowed ? toSome : [])];
}
