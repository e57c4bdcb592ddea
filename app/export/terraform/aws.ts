import { ANYWHERE } from '../../cloud/firewall.ts';
import { refused } from '../../errors.ts';
import { REPLACE, withOwn } from './cloud.ts';
import type { Resources, TerraformCloud, Wish } from './cloud.ts';
import { block, variable } from './hcl.ts';

export const aws: TerraformCloud = {
  provider: { name: 'aws', source: 'hashicorp/aws', version: '>= 5.0' },
  defaults: { region: 'us-east-1', size: 't3.micro', image: 'ubuntu-24.04' },
  needsText: false,
  // Nothing but its id is known of an AMI.
  userOf: (image) =>
    /^ubuntu/i.test(image)
      ? 'ubuntu'
      : /^debian/i.test(image)
        ? 'admin'
        : image.startsWith('ami-')
          ? undefined
          : 'ec2-user',
  resources,
};

const AMIS: readonly (readonly [
  id: RegExp,
  owner: string,
  name: (release: string, cpu: string) => string,
])[] = [
  [
    /^ubuntu-(\d\d\.04)(-arm64)?$/,
    '099720109477',
    (release, cpu) => `ubuntu/images/hvm-ssd*/ubuntu-*-${release}-${cpu}-server-*`,
  ],
  [/^debian-(\d+)(-arm64)?$/, '136693071363', (release, cpu) => `debian-${release}-${cpu}-*`],
  [
    /^amazon-linux-(2023)(-arm64)?$/,
    'amazon',
    (release, cpu) => `al${release}-ami-${release}.*-kernel-*-${cpu === 'amd64' ? 'x86_64' : cpu}`,
  ],
];

function findAmi(image: string): string[] {
  for (const [id, owner, name] of AMIS) {
    const [, release, arm] = id.exec(image.toLowerCase()) ?? [];
    if (!release) continue;
    return [
      variable('image_owner', 'string', owner),
      variable(
        'image',
        'string',
        name(release, arm ? 'arm64' : 'amd64'),
        'The newest AMI of this name is used.',
      ),
      block(
        'data "aws_ami" "main"',
        'most_recent = true',
        'owners = [var.image_owner]',
        '',
        block('filter', 'name = "name"', 'values = [var.image]'),
      ),
    ];
  }
  throw refused('not-exportable', `Terraform cannot look up the image "${image}". Give its AMI id.`);
}

function resources({ placement, size, image, userData }: Wish): Resources {
  const { subnet, securityGroups, role, diskGb, isPrivate } = placement;
  const isAmi = image.startsWith('ami-');
  return {
    instance: 'aws_instance.main',
    host: `aws_instance.main.${isPrivate ? 'private_ip' : 'public_ip'}`,
    firewalls: [],
    blocks: [
      variable('size', 'string', size),
      ...(isAmi ? [variable('image', 'string', image)] : findAmi(image)),
      block('provider "aws"', 'region = var.region'),
      subnet && block('data "aws_subnet" "main"', 'id = var.subnet'),
      block(
        'resource "aws_key_pair" "main"',
        'key_name_prefix = "${var.name}-"',
        'public_key = local.public_key',
      ),
      block(
        'resource "aws_security_group" "main"',
        'name_prefix = "${var.name}-"',
        subnet && 'vpc_id = data.aws_subnet.main.vpc_id',
        '',
        block(
          'dynamic "ingress"',
          'for_each = local.rules',
          '',
          block(
            'content',
            'protocol = "tcp"',
            'from_port = ingress.value.port',
            'to_port = ingress.value.port',
            'cidr_blocks = [ingress.value.source]',
          ),
        ),
        '',
        "# Terraform removes AWS's own rule that lets traffic out.",
        block('egress', 'protocol = "-1"', 'from_port = 0', 'to_port = 0', `cidr_blocks = ["${ANYWHERE}"]`),
      ),
      block(
        'resource "aws_instance" "main"',
        `ami = ${isAmi ? 'var.image' : 'data.aws_ami.main.id'}`,
        'instance_type = var.size',
        'key_name = aws_key_pair.main.key_name',
        subnet && 'subnet_id = var.subnet',
        `vpc_security_group_ids = ${withOwn('aws_security_group.main.id', securityGroups)}`,
        `associate_public_ip_address = ${!isPrivate}`,
        role && 'iam_instance_profile = basename(var.role)',
        `user_data_base64 = ${userData?.base64}`,
        'user_data_replace_on_change = true',
        'tags = { Name = var.name }',
        '',
        ...(diskGb ? [block('root_block_device', 'volume_size = var.disk_gb'), ''] : []),
        block(
          'lifecycle',
          REPLACE,
          ...(isAmi
            ? []
            : ['', '# A newer build of the image is no reason to replace it.', 'ignore_changes = [ami]']),
        ),
      ),
    ],
  };
}
