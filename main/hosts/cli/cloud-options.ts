import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import { CLOUD_IDS, MAX_TTL_SECONDS, MY_ADDRESS } from '../../../app/contract/launch-terms.ts';
import { gzipOption, parsePort, variableOption, withWaitOptions } from './options.ts';

export interface PlacementFlags {
  provider?: string;
  preset?: string;
  account?: string;
  region?: string;
  size?: string;
  image?: string;
  user?: string;
  ttl?: number | 'none';
  sshFrom?: string[];
  sshPort?: number;
  openPort?: number[];
  subnet?: string;
  securityGroup?: string[];
  role?: string;
  disk?: number;
  private?: boolean;
  jump?: string;
  publicKey?: string;
}

const SECONDS_IN: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

export function cloudOption(description: string): Option {
  return new Option('--provider <id>', description).choices(CLOUD_IDS);
}

export function presetOption(): Option {
  return new Option('--preset <name>', 'remembered choices, which the other options override');
}

export function withUserDataOptions(command: Command): Command {
  return command
    .option('--startup-script <file>', "a script for Google's startup-script; elsewhere, one more part")
    .addOption(gzipOption())
    .addOption(variableOption());
}

/** For the commands that boot something. */
export function withLaunchOptions(command: Command): Command {
  withUserDataOptions(withPlacementOptions(command.addOption(presetOption())))
    .option('-y, --yes', 'agree to a paid launch')
    .option('--force', 'launch despite lint errors')
    .addOption(
      new Option('--verbatim', "send the file's exact bytes; implies --force").conflicts(['trace', 'var']),
    )
    .option('--trace', "record each command's line, exit status and duration")
    .option('--offline', 'give the sandbox guest no network');
  return withWaitOptions(command);
}

export function withPlacementOptions(command: Command): Command {
  return command
    .option('--image <id>', 'in the sandbox: debian-13 (default), debian-12, ubuntu-24.04 or baked:NAME')
    .option('--user <name>', "log in as this user instead of the image's default one")
    .optionsGroup('On a cloud:')
    .option('--account <name>', 'one that "firstboot accounts" lists; by default, the first')
    .option('--region <id>', 'on Google, a zone')
    .option('--size <id>', 'by default, the cheapest with 1 GB of memory')
    .option(
      '--ttl <time>',
      'destroy it after this long, such as 30m or 3d, or "none" (default: 2h)',
      parseTtl,
    )
    .option(
      '--ssh-from <range>',
      `let SSH in only from here; "${MY_ADDRESS}" is this machine (repeatable)`,
      repeatable(String),
    )
    .option('--ssh-port <number>', 'where sshd listens, if the user-data moves it', parsePort)
    .option(
      '--open-port <number>',
      'also let this TCP port in, from anywhere (repeatable)',
      repeatable(parsePort),
    )
    .option('--subnet <id>', 'an existing subnet or VPC')
    .option(
      '--security-group <id>',
      'an existing group, or a tag that selects one (repeatable)',
      repeatable(String),
    )
    .option('--role <name>', 'an instance profile or a service account')
    .option('--disk <gigabytes>', 'the size of the boot disk', Number)
    .option('--private', 'give it no public address')
    .option('--jump <[user@]host>', 'log in through this host, as ssh -J does')
    .option('--public-key <file>', 'also let this key of yours log in')
    .optionsGroup('Options:');
}

function repeatable<Value>(
  parse: (text: string) => Value,
): (text: string, earlier: Value[] | undefined) => Value[] {
  return (text, earlier) => [...(earlier ?? []), parse(text)];
}

/** A bare number is refused: whoever means hours and gets seconds loses the instance, and the other way round pays. */
function parseTtl(text: string): number | 'none' {
  if (text === 'none') return text;
  const pieces = /^(?:\d+[smhd])+$/.test(text) ? [...text.matchAll(/(\d+)([smhd])/g)] : [];
  const seconds = pieces.reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (SECONDS_IN[unit] ?? 0),
    0,
  );
  if (seconds > 0 && seconds <= MAX_TTL_SECONDS) return seconds;
  throw new InvalidArgumentError(
    `Give a time with its unit, such as 30m, 2h or 3d, up to ${MAX_TTL_SECONDS / 86_400}d, or "none".`,
  );
}
