import { ANYWHERE } from '../cloud/firewall.ts';
import { placementSchema } from '../contract/clouds.ts';
import type { Placement } from '../contract/clouds.ts';
import { DEFAULT_TIMEOUT_SECONDS, MY_ADDRESS } from '../contract/launch-terms.ts';
import type { CloudId, GzipMode } from '../contract/launch-terms.ts';
import type { UserData } from '../delivery/assemble.ts';
import { CARRIERS } from '../delivery/carriers.ts';
import { encode, requireSendable } from '../delivery/encode.ts';
import type { Encoded } from '../delivery/encode.ts';
import { refused } from '../errors.ts';
import type { FirstbootError } from '../errors.ts';
import { asBuffer, toBytes } from '../userdata/bytes.ts';
import { aws } from './terraform/aws.ts';
import type { TerraformCloud } from './terraform/cloud.ts';
import { digitalocean } from './terraform/digitalocean.ts';
import { google } from './terraform/google.ts';
import { block, holdableText, isHoldable, literal, longText, quote, variable } from './terraform/hcl.ts';
import type { Line } from './terraform/hcl.ts';
import { ionos } from './terraform/ionos.ts';
import { vultr } from './terraform/vultr.ts';
import { expectedOf, waitStep } from './terraform/wait.ts';

export interface TerraformOptions {
  name: string;
  checks: string[];
  gzip?: GzipMode | undefined;
  placement?: Partial<Placement> | undefined;
}

const CLOUDS: Record<CloudId, TerraformCloud> = { aws, digitalocean, vultr, ionos, google };
// Google allows 63 characters, and a firewall rule's name adds some.
const MAX_NAME_LENGTH = 40;

/** The first file is main.tf, which needs no other. */
export async function exportTerraform(
  userData: UserData,
  provider: CloudId,
  options: TerraformOptions,
): Promise<{ name: string; bytes: Uint8Array }[]> {
  const cloud = CLOUDS[provider];
  const placement = placementSchema.parse(options.placement ?? {});
  const { encoded, isPackedForHcl } = await encodeForHcl(userData, provider, options.gzip ?? 'auto');
  const script = encoded.startupScript && holdableText(encoded.startupScript);
  if (encoded.startupScript && script === null) throw notHoldable('The startup script');
  const unholdable = options.checks.find((check) => !isHoldable(check));
  if (unholdable) throw notHoldable(`The check ${JSON.stringify(unholdable)}`);
  if (/\s/.test(placement.jump ?? ''))
    throw refused('not-exportable', 'A jump host has no space in its name.');

  const [text, base64] = [holdableText(encoded.payload), asBuffer(encoded.payload).toString('base64')];
  const expressions =
    text === null
      ? { text, base64: 'local.user_data_base64' }
      : { text: 'local.user_data', base64: 'base64encode(local.user_data)' };
  const carried = encoded.hasUserData ? expressions : null;
  const { size = cloud.defaults.size, image = cloud.defaults.image } = placement;
  const resources = cloud.resources({
    placement,
    size,
    image,
    userData: carried,
    hasStartupScript: script !== null,
  });
  const hashed = [carried?.base64, script !== null && 'local.startup_script'].filter(Boolean);
  const { name, source, version } = cloud.provider;
  const texts: Line[] = [
    carried !== null &&
      (text === null ? `user_data_base64 = ${quote(base64)}` : `user_data = ${longText(text)}`),
    script !== null && `startup_script = ${longText(script)}`,
  ];
  const blocks: Line[] = [
    `# One instance on ${CARRIERS[provider].label}, exported by Firstboot. It bills until it is destroyed.\n# The wait step needs sh and firstboot on PATH.`,
    block(
      'terraform',
      'required_version = ">= 1.4"',
      '',
      block('required_providers', block(`${name} =`, `source = "${source}"`, `version = "${version}"`)),
    ),
    ...variablesOf(options.name, placement, cloud, image),
    ...resources.blocks,
    block(
      'locals',
      `host = ${resources.host}`,
      'public_key = var.public_key != null ? var.public_key : trimspace(file(pathexpand("${var.private_key_file}.pub")))',
      `checks = ${literal(options.checks)}`,
      '',
      `rules = merge(\n  { for source in var.ssh_from : "\${var.ssh_port} \${source}" => { port = var.ssh_port, source = source } },\n  { for port in setsubtract(var.open_ports, [var.ssh_port]) : "\${port} ${ANYWHERE}" => { port = port, source = "${ANYWHERE}" } },\n)`,
    ),
    `# A change of this replaces the instance.\n${block('resource "terraform_data" "user_data"', `triggers_replace = [${hashed.map((value) => `sha256(${value})`).join(', ')}]`)}`,
    waitStep(resources, carried && expectedOf(encoded.payload, carried.base64), placement.jump !== undefined),
    block('output "host"', 'value = local.host'),
    [
      '# What is sent.',
      ...(isPackedForHcl
        ? ['# It is compressed as by --gzip always, because Terraform would change its text to Unicode NFC.']
        : []),
      `locals {\n  ${texts.filter(Boolean).join('\n\n  ')}\n}`,
    ].join('\n'),
  ];
  return [{ name: 'main.tf', bytes: toBytes(`${blocks.filter(Boolean).join('\n\n')}\n`) }];
}

/** Where the attribute takes text, compression is the one way to keep HCL from changing it. */
async function encodeForHcl(
  userData: UserData,
  provider: CloudId,
  gzip: GzipMode,
): Promise<{ encoded: Encoded; isPackedForHcl: boolean }> {
  const encoded = await encode(userData, provider, { gzip });
  requireSendable(encoded);
  const isBase64 = Object.keys(encoded.extraFields).length > 0;
  if (
    !CLOUDS[provider].needsText ||
    !encoded.hasUserData ||
    isBase64 ||
    holdableText(encoded.payload) !== null
  )
    return { encoded, isPackedForHcl: false };
  if (gzip !== 'auto') throw notHoldable('The user-data', ', or allow gzip');
  return { ...(await encodeForHcl(userData, provider, 'always')), isPackedForHcl: true };
}

function notHoldable(what: string, otherWay = ''): FirstbootError {
  return refused(
    'not-exportable',
    `${what} has accents or other characters that Terraform would change, as it turns all text into Unicode NFC. Save it in that form${otherWay}.`,
  );
}

function variablesOf(name: string, placement: Placement, cloud: TerraformCloud, image: string): Line[] {
  const { sshFrom, securityGroups, publicKey, subnet, role, diskGb, jump } = placement;
  const ranges = sshFrom.map((range) => (range.includes('/') ? range : `${range}/32`));
  // As in a launch, the user's own groups are trusted to let SSH in.
  const sources = ranges.length > 0 || securityGroups.length > 0 ? [...new Set(ranges)] : [ANYWHERE];
  return [
    variable('name', 'string', resourceName(name)),
    variable('region', 'string', placement.region ?? cloud.defaults.region),
    variable('user', 'string', placement.user ?? cloud.userOf(image), "The image's login."),
    variable('public_key', 'string', publicKey ?? null, 'By default, the .pub file beside the private key.'),
    variable(
      'private_key_file',
      'string',
      publicKey ? null : '~/.ssh/id_ed25519',
      "With null, the wait step tries the agent's keys and ssh's usual ones.",
    ),
    // "me" is known only on the machine that applies this, so there is then no default.
    variable(
      'ssh_from',
      'set(string)',
      sshFrom.includes(MY_ADDRESS) ? undefined : sources,
      'The ranges that may reach SSH, such as ["203.0.113.7/32"].',
    ),
    variable('ssh_port', 'number', placement.sshPort),
    variable('open_ports', 'set(number)', placement.openPorts, 'TCP ports that are open to all.'),
    variable('timeout', 'number', DEFAULT_TIMEOUT_SECONDS, 'How many seconds the wait step allows.'),
    subnet && variable('subnet', 'string', subnet),
    securityGroups.length > 0 && variable('security_groups', 'list(string)', securityGroups),
    role && variable('role', 'string', role),
    diskGb !== undefined && variable('disk_gb', 'number', diskGb),
    jump && variable('jump', 'string', jump),
  ];
}

/** It fits the strictest of the clouds' rules, and those for host names. */
function resourceName(name: string): string {
  const plain = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^[^a-z]+/, '');
  return plain.slice(0, MAX_NAME_LENGTH).replace(/-$/, '') || 'server';
}
