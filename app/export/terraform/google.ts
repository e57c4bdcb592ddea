import { ANYWHERE } from '../../cloud/firewall.ts';
import { LIFECYCLE, withOwn } from './cloud.ts';
import type { Resources, TerraformCloud, Wish } from './cloud.ts';
import { block, quote, variable } from './hcl.ts';
import type { Line } from './hcl.ts';

export const google: TerraformCloud = {
  provider: { name: 'google', source: 'hashicorp/google', version: '>= 5.0' },
  defaults: { region: 'us-central1-a', size: 'e2-micro', image: 'ubuntu-os-cloud/ubuntu-2404-lts-amd64' },
  needsText: true,
  userOf: (image) => (image.includes('ubuntu') ? 'ubuntu' : 'firstboot'),
  resources,
};

function resources({ placement, size, image, userData, hasStartupScript }: Wish): Resources {
  const { subnet, securityGroups, role, diskGb, isPrivate } = placement;
  const network = `network = ${subnet ? 'data.google_compute_subnetwork.main.network' : '"default"'}`;
  const subnetwork = subnet?.includes('/')
    ? ['self_link = var.subnet']
    : ['name = var.subnet', 'region = regex("^(.*)-", var.region)[0]'];
  const metadata: Line[] = [
    userData !== null && `"user-data" = ${userData.text ?? userData.base64}`,
    userData?.text === null && '"user-data-encoding" = "base64"',
    hasStartupScript && '"startup-script" = local.startup_script',
    '"ssh-keys" = "${var.user}:${local.public_key}"',
    '"enable-oslogin" = "FALSE"',
  ];
  return {
    instance: 'google_compute_instance.main',
    host: `google_compute_instance.main.network_interface[0].${isPrivate ? 'network_ip' : 'access_config[0].nat_ip'}`,
    firewalls: ['google_compute_firewall.allow'],
    blocks: [
      variable('size', 'string', size),
      variable('image', 'string', image),
      variable('project', 'string', null, 'By default, GOOGLE_CLOUD_PROJECT.'),
      block('provider "google"', 'project = var.project', 'zone = var.region'),
      subnet && block('data "google_compute_subnetwork" "main"', ...subnetwork),
      block(
        'resource "google_compute_firewall" "allow"',
        'for_each = local.rules',
        'name = "${var.name}-${substr(sha1(each.key), 0, 8)}"',
        network,
        'priority = 900',
        'source_ranges = [each.value.source]',
        'target_tags = [var.name]',
        '',
        block('allow', 'protocol = "tcp"', 'ports = [each.value.port]'),
      ),
      `# The default network opens SSH to all.\n${block(
        'resource "google_compute_firewall" "deny"',
        'count = length(var.ssh_from) > 0 ? 1 : 0',
        'name = "${var.name}-deny"',
        network,
        'priority = 901',
        `source_ranges = [${quote(ANYWHERE)}]`,
        'target_tags = [var.name]',
        '',
        block('deny', 'protocol = "tcp"', 'ports = [var.ssh_port]'),
      )}`,
      block(
        'resource "google_compute_instance" "main"',
        'name = var.name',
        'machine_type = var.size',
        `tags = ${withOwn('var.name', securityGroups)}`,
        '',
        block('metadata =', ...metadata),
        '',
        block(
          'boot_disk',
          block('initialize_params', 'image = var.image', diskGb !== undefined && 'size = var.disk_gb'),
        ),
        '',
        block(
          'network_interface',
          subnet ? 'subnetwork = data.google_compute_subnetwork.main.self_link' : network,
          ...(isPrivate ? [] : ['', block('access_config')]),
        ),
        '',
        ...(role ? [block('service_account', 'email = var.role', 'scopes = ["cloud-platform"]'), ''] : []),
        LIFECYCLE,
      ),
    ],
  };
}
