import { isUtf8 } from 'node:buffer';
import { refused } from '../../errors.ts';
import { asBuffer, toText } from '../../userdata/bytes.ts';
import { peel } from '../../userdata/layers.ts';
import type { Resources } from './cloud.ts';
import { block, quote } from './hcl.ts';

// Linux takes 128 KiB in one environment variable, and macOS 1 MiB in all.
const CHUNK_LENGTH = 100_000;
const MAX_CHUNKS = 8;

interface Expected {
  /** An expression. */
  base64: string;
  length: number;
}

/** `watch --expect` fills in variables, so text that looks like one has to be escaped once more. */
export function expectedOf(payload: Uint8Array, base64: string): Expected {
  const { content } = peel(payload, 'The user-data');
  const text = isUtf8(content) ? toText(content) : '';
  const escaped = text.replace(/@var\{[\w-]+\}/g, '@$&');
  const value = (escaped === text ? asBuffer(payload) : Buffer.from(escaped)).toString('base64');
  return { base64: escaped === text ? base64 : quote(value), length: value.length };
}

/** The script is fixed. All that is the user's reaches it as an argument or in the environment. */
export function waitStep(
  { instance, firewalls }: Resources,
  expected: Expected | null,
  hasJump: boolean,
): string {
  const chunks = expected ? chunksOf(expected) : [];
  const watch = 'firstboot watch --config "$config"';
  const script = [
    `config=$(mktemp) && trap 'rm -f "$config"' EXIT`,
    'printf %s "$SSH_CONFIG" >"$config"',
    expected
      ? `printf %s "${chunks.map(([name]) => `$${name}`).join('')}" | ${watch} --expect - "$@"`
      : `${watch} "$@"`,
  ];
  // Clouds reuse addresses, so the host key is pinned for this wait only.
  const config = [
    'Host ${local.host}',
    'UserKnownHostsFile none',
    ...(hasJump ? ['ProxyJump ${var.jump}'] : []),
    'Host *',
    'Include ~/.ssh/config',
    '',
  ];
  const interpreter = [
    `["sh", "-c", ${quote(script.join(' && '))}, "sh"],`,
    '["--port=${var.ssh_port}", "--timeout=${var.timeout}"],',
    'var.private_key_file == null ? [] : ["--identity=${pathexpand(var.private_key_file)}"],',
    '[for check in local.checks : "--check=${check}"],',
    '["--"],',
  ];
  return `# It succeeds only for the verdict "ready". Let what needs the machine depend on it.\n${block(
    'resource "terraform_data" "ready"',
    'triggers_replace = local.checks',
    firewalls.length > 0 && `depends_on = [${firewalls.join(', ')}]`,
    '',
    block(
      'provisioner "local-exec"',
      `interpreter = concat(\n${interpreter.map((line) => `  ${line}\n`).join('')})`,
      'command = "${var.user}@${local.host}"',
      '',
      block(
        'environment =',
        `SSH_CONFIG = "${config.join('\\n')}"`,
        ...chunks.map(([name, value]) => `${name} = ${value}`),
      ),
    ),
    '',
    // Not by its id: on Google that is its name, which a replacement has too.
    block('lifecycle', `replace_triggered_by = [${instance}]`),
  )}`;
}

function chunksOf({ base64, length }: Expected): [name: string, value: string][] {
  const count = Math.ceil(length / CHUNK_LENGTH);
  if (count <= 1) return [['EXPECTED', base64]];
  if (count > MAX_CHUNKS)
    throw refused(
      'not-exportable',
      'The user-data is too large to be handed to the wait step, which takes 600,000 bytes. Compress it.',
    );
  return Array.from({ length: count }, (_, index) => [
    `EXPECTED_${index + 1}`,
    `substr(${base64}, ${index * CHUNK_LENGTH}, ${index === count - 1 ? -1 : CHUNK_LENGTH})`,
  ]);
}
