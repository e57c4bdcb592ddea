import { LIFECYCLE } from './cloud.ts';
import type { Resources, TerraformCloud, Wish } from './cloud.ts';
import { block, variable } from './hcl.ts';

export const vultr: TerraformCloud = {
  provider: { name: 'vultr', source: 'vultr/vultr', version: '~> 2.0' },
  defaults: { region: 'fra', size: 'vc2-1c-1gb', image: '2284' },
  needsText: true,
  userOf: () => 'root',
  resources,
};

function resources({ placement, size, image, userData }: Wish): Resources {
  const { subnet, securityGroups, isPrivate } = placement;
  // An instance has one group.
  const isOurs = securityGroups.length === 0;
  return {
    instance: 'vultr_instance.main',
    host: `vultr_instance.main.${isPrivate ? 'internal_ip' : 'main_ip'}`,
    firewalls: isOurs ? ['vultr_firewall_rule.main'] : [],
    blocks: [
      variable('size', 'string', size),
      variable('image', 'string', image, 'An id from "firstboot catalog images --provider vultr".'),
      block('provider "vultr"'),
      block('resource "vultr_ssh_key" "main"', 'name = var.name', 'ssh_key = local.public_key'),
      isOurs && block('resource "vultr_firewall_group" "main"', 'description = var.name'),
      isOurs &&
        block(
          'resource "vultr_firewall_rule" "main"',
          'for_each = local.rules',
          'firewall_group_id = vultr_firewall_group.main.id',
          'ip_type = "v4"',
          'protocol = "tcp"',
          'port = tostring(each.value.port)',
          'subnet = cidrhost(each.value.source, 0)',
          'subnet_size = tonumber(split("/", each.value.source)[1])',
        ),
      block(
        'resource "vultr_instance" "main"',
        'label = var.name',
        'hostname = var.name',
        'region = var.region',
        'plan = var.size',
        /^\d+$/.test(image) ? 'os_id = tonumber(var.image)' : 'snapshot_id = var.image',
        'ssh_key_ids = [vultr_ssh_key.main.id]',
        `firewall_group_id = ${isOurs ? 'vultr_firewall_group.main.id' : 'one(var.security_groups)'}`,
        placement.user === 'linuxuser' && 'user_scheme = "limited"',
        subnet && 'vpc_ids = [var.subnet]',
        isPrivate && 'vpc_only = true',
        'backups = "disabled"',
        '',
        '# The provider encodes this as base64 itself.',
        `user_data = ${userData?.text}`,
        '',
        LIFECYCLE,
      ),
    ],
  };
}
