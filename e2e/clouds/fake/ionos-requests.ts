// What IONOS accepts in a request for a server.
import { z } from 'zod';
import { PUBLIC_KEY } from './world.ts';

const name = z.string().optional();
const port = z.int().min(1).max(65_534);

function itemsOf<Item>(item: z.ZodType<Item>) {
  return z.strictObject({ items: z.array(item) }).transform(({ items }) => items);
}

const rule = z.strictObject({
  name,
  protocol: z.enum(['TCP', 'UDP', 'ICMP', 'ANY']),
  type: z.enum(['INGRESS', 'EGRESS']).default('INGRESS'),
  portRangeStart: port.default(1),
  portRangeEnd: port.default(65_534),
  sourceIp: z.union([z.ipv4(), z.cidrv4()]).optional(),
});
const nic = z.strictObject({
  properties: z.strictObject({
    name,
    lan: z.int(),
    dhcp: z.boolean().optional(),
    firewallActive: z.boolean().default(false),
    firewallType: z.enum(['INGRESS', 'EGRESS', 'BIDIRECTIONAL']).optional(),
  }),
  entities: z.strictObject({ firewallrules: itemsOf(z.strictObject({ properties: rule })) }).optional(),
});
const volume = z.strictObject({
  name,
  image: z.string().optional(),
  imageAlias: z.string().optional(),
  sshKeys: z.array(z.string().regex(PUBLIC_KEY)).min(1),
  userData: z.string().optional(),
});

function server<Properties, Volume>(properties: z.ZodType<Properties>, disk: z.ZodType<Volume>) {
  const entities = z.strictObject({
    volumes: itemsOf(z.strictObject({ properties: disk })),
    nics: itemsOf(nic),
  });
  return z.strictObject({ properties, entities });
}

export const serverSchema = z.union([
  // A Cube's template fixes its cores, its memory and the size of its disk.
  server(
    z.strictObject({ name, type: z.literal('CUBE'), templateUuid: z.string() }),
    volume.extend({ type: z.literal('DAS') }),
  ),
  server(
    z.strictObject({
      name,
      type: z.literal('ENTERPRISE'),
      cores: z.int().positive(),
      ram: z.int().multipleOf(256),
    }),
    volume.extend({
      type: z.enum(['HDD', 'SSD', 'SSD Standard', 'SSD Premium']),
      size: z.number().positive(),
    }),
  ),
]);
