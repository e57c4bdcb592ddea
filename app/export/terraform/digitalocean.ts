import { ANYWHERE } from '../../cloud/firewall.ts';
import { LIFECYCLE, withOwn } from './cloud.ts';
import type { Resources, TerraformCloud, Wish } from './cloud.ts';
import { block, variable } from './hcl.ts';

export const digitalocean: TerraformCloud = {
  provider: { name: 'digitalocean', source: 'digitalocean/digitalocean', version: '~> 2.0' },
  defaults: { region: 'fra1', size: 's-1vcpu-1gb', image: 'ubuntu-24-04-x64' },
  needsText: true,
  userOf: () => 'root',
  resources,
};

function resources({ placement, size, image, userData }: Wish): Resources {
  const { subnet, securityGroups, isPrivate } = placement;
  const letOut = (protocol: string): string[] => [
    '',
    block(
      'outbound_rule',
      `protocol = "${protocol}"`,
      protocol !== 'icmp' && 'port_range = "1-65535"',
      `destination_addresses = ["${ANYWHERE}", "::/0"]`,
    ),
  ];
  return {
    instance: 'digitalocean_droplet.main',
    host: `digitalocean_droplet.main.ipv4_address${isPrivate ? '_private' : ''}`,
    firewalls: ['digitalocean_firewall.main'],
    blocks: [
      variable('size', 'string', size),
      variable('image', 'string', image),
      variable(
        'existing_key',
        'string',
        null,
        'The id or fingerprint of the key, if the account has it already. DigitalOcean refuses it twice.',
      ),
      block('provider "digitalocean"'),
      block(
        'resource "digitalocean_ssh_key" "main"',
        'count = var.existing_key == null ? 1 : 0',
        'name = var.name',
        'public_key = local.public_key',
      ),
      block('resource "digitalocean_tag" "main"', 'name = "${var.name}-firewall"'),
      block(
        'resource "digitalocean_firewall" "main"',
        'name = var.name',
        'tags = [digitalocean_tag.main.id]',
        '',
        block(
          'dynamic "inbound_rule"',
          'for_each = local.rules',
          '',
          block(
            'content',
            'protocol = "tcp"',
            'port_range = tostring(inbound_rule.value.port)',
            'source_addresses = [inbound_rule.value.source]',
          ),
        ),
        ...['tcp', 'udp', 'icmp'].flatMap(letOut),
      ),
      block(
        'resource "digitalocean_droplet" "main"',
        'name = var.name',
        'region = var.region',
        'size = var.size',
        'image = var.image',
        'ssh_keys = [coalesce(var.existing_key, one(digitalocean_ssh_key.main[*].id))]',
        `tags = ${withOwn('digitalocean_tag.main.id', securityGroups)}`,
        subnet && 'vpc_uuid = var.subnet',
        isPrivate && 'public_networking = false',
        'droplet_agent = false',
        `user_data = ${userData?.text}`,
        '',
        LIFECYCLE,
      ),
    ],
  };
}
