import { ANYWHERE } from '../../cloud/firewall.ts';
import { LIFECYCLE } from './cloud.ts';
import type { Resources, TerraformCloud, Wish } from './cloud.ts';
import { block, variable } from './hcl.ts';

export const ionos: TerraformCloud = {
  // Earlier releases drop a Cube's user-data without a word.
  provider: { name: 'ionoscloud', source: 'ionos-cloud/ionoscloud', version: '>= 6.5.7, < 7.0' },
  defaults: { region: 'de/txl', size: 'basic-cube-xs', image: 'ubuntu:24.04' },
  needsText: false,
  userOf: () => 'root',
  resources,
};

function resources({ placement, size, image, userData }: Wish): Resources {
  const [, cores, gigabytes] = /^(\d+)c-?(\d+)gb?$/i.exec(size) ?? [];
  const type = cores ? 'ionoscloud_server' : 'ionoscloud_cube_server';
  const inCentre = 'datacenter_id = ionoscloud_datacenter.main.id';
  const sizeBlocks = cores
    ? [
        variable('cores', 'number', Number(cores)),
        variable('memory_gb', 'number', Number(gigabytes)),
        !placement.diskGb && variable('disk_gb', 'number', 20),
      ]
    : [
        variable('size', 'string', size.replaceAll('-', ' '), "A Cube's name."),
        block('data "ionoscloud_template" "main"', 'name = var.size'),
      ];
  return {
    instance: `${type}.main`,
    host: `${type}.main.primary_ip`,
    firewalls: ['ionoscloud_firewall.main'],
    blocks: [
      variable('image', 'string', image),
      ...sizeBlocks,
      block('provider "ionoscloud"'),
      block('resource "ionoscloud_datacenter" "main"', 'name = var.name', 'location = var.region'),
      block('resource "ionoscloud_lan" "main"', 'name = var.name', inCentre, 'public = true'),
      block(
        `resource "${type}" "main"`,
        'name = var.name',
        inCentre,
        'image_name = var.image',
        ...(cores
          ? [
              'type = "ENTERPRISE"',
              'cores = var.cores',
              'ram = var.memory_gb * 1024',
              'ssh_keys = [local.public_key]',
            ]
          : ['template_uuid = data.ionoscloud_template.main.id', 'ssh_key_path = [local.public_key]']),
        '',
        block(
          'volume',
          'name = var.name',
          `disk_type = "${cores ? 'HDD' : 'DAS'}"`,
          cores && 'size = var.disk_gb',
          `user_data = ${userData?.base64}`,
        ),
        '',
        block('nic', 'lan = ionoscloud_lan.main.id', 'dhcp = true', 'firewall_active = true'),
        '',
        LIFECYCLE,
      ),
      block(
        'resource "ionoscloud_firewall" "main"',
        'for_each = local.rules',
        inCentre,
        `server_id = ${type}.main.id`,
        `nic_id = ${type}.main.primary_nic`,
        'protocol = "TCP"',
        'port_range_start = each.value.port',
        'port_range_end = each.value.port',
        `source_ip = each.value.source == "${ANYWHERE}" ? null : trimsuffix(each.value.source, "/32")`,
      ),
    ],
  };
}
