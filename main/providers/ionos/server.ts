// The request that makes a server, with its volume, its NIC and its firewall rules in it.
import { z } from 'zod';
import { ANYWHERE } from '../../../app/cloud/firewall.ts';
import type { ApiRequest } from '../../../app/contract/clouds.ts';
import type { CarriedBytes, Order } from '../../cloud/cloud.ts';
import { endpointOf } from '../../cloud/network.ts';
import { fromBase64 } from '../../cloud/resources.ts';
import { MASKED_BEARER } from '../../cloud/rest.ts';

const DEFAULT_DISK_GB = 20;

export function itemsOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .object({ items: z.array(item).optional() })
    .optional()
    .transform((collection) => collection?.items ?? []);
}

export function endpoint(): string {
  return endpointOf('https://api.ionos.com/cloudapi/v6', process.env['IONOS_API_URL']);
}

/** Enterprise servers have no named sizes, so theirs are written as cores and gigabytes: `2c-4g`. */
export function readEnterpriseSize(id: string): { cores: number; ram: number } | null {
  const [, cores, gigabytes] = /^(\d+)c-?(\d+)gb?$/i.exec(id) ?? [];
  return cores ? { cores: Number(cores), ram: Number(gigabytes) * 1024 } : null;
}

export function serverRequest(order: Order, dataCentre: string, lan: number): ApiRequest {
  const { mark, size, image, placement } = order;
  const name = mark.text;
  const enterprise = readEnterpriseSize(size.id);
  const source = image.ref ?? image.id;
  const volume = {
    name,
    ...(enterprise ? { type: 'HDD', size: placement.diskGb ?? DEFAULT_DISK_GB } : { type: 'DAS' }),
    ...(z.guid().safeParse(source).success ? { image: source } : { imageAlias: source }),
    sshKeys: [order.publicKey],
    userData: order.wire,
  };
  const rules = order.rules.flatMap(({ port, sources }) =>
    sources.map((range) => ({
      properties: {
        name,
        protocol: 'TCP',
        type: 'INGRESS',
        portRangeStart: port,
        portRangeEnd: port,
        ...(range !== ANYWHERE && { sourceIp: range.replace(/\/32$/, '') }),
      },
    })),
  );
  const nic =
    rules.length === 0
      ? { properties: { name, lan, dhcp: true, firewallActive: false } }
      : {
          properties: { name, lan, dhcp: true, firewallActive: true, firewallType: 'INGRESS' },
          entities: { firewallrules: { items: rules } },
        };
  const body = {
    properties: enterprise
      ? { name, type: 'ENTERPRISE', ...enterprise }
      : { name, type: 'CUBE', templateUuid: size.ref ?? size.id },
    entities: { volumes: { items: [{ properties: volume }] }, nics: { items: [nic] } },
  };
  return {
    method: 'POST',
    url: `${endpoint()}/datacenters/${dataCentre}/servers`,
    headers: MASKED_BEARER,
    body,
  };
}

/** A request and the API's own copy of a server have the same shape. */
export function userDataOf(server: unknown): CarriedBytes {
  const volumes = itemsOf(z.object({ properties: z.object({ userData: z.string().nullish() }) }));
  const { entities } = z.object({ entities: z.object({ volumes }) }).safeParse(server).data ?? {};
  return { 'user-data': fromBase64(entities?.volumes[0]?.properties.userData) };
}
