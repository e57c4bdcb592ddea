import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import {
  DEFAULT_CHECK_RETRY_SECONDS,
  DEFAULT_PARALLEL,
  DEFAULT_TIMEOUT_SECONDS,
  GZIP_MODES,
  MAX_FLEET_SIZE,
  MAX_TIMEOUT_SECONDS,
} from '../../../app/contract/launch-terms.ts';
import { VERDICTS } from '../../../app/contract/verdicts.ts';
import type { Verdict } from '../../../app/contract/verdicts.ts';
import { CARRIER_IDS } from '../../../app/delivery/carriers.ts';

export interface JsonFlag {
  json?: boolean;
}

export interface VariableFlags {
  var?: Record<string, string>;
}

export interface ReportFlags extends JsonFlag {
  failOn?: Verdict;
  verbose?: boolean;
  quiet?: boolean;
}

export interface WaitFlags extends ReportFlags {
  check?: string[];
  checkUser?: string;
  checkRetry: number;
  timeout: number;
  allowEmpty?: boolean;
  steps?: StepFlag[];
}

export interface StepFlag {
  kind: 'run' | 'upload';
  text: string;
}

export function jsonOption(): Option {
  return new Option('--json', 'print exactly one JSON document');
}

export function providerOption(description: string): Option {
  return new Option('--provider <id>', description).choices(CARRIER_IDS);
}

export function gzipOption(): Option {
  return new Option('--gzip <when>', 'compress; auto does so only to fit the limit')
    .choices(GZIP_MODES)
    .default('auto');
}

export function failOnOption(): Option {
  return new Option('--fail-on <verdict>', 'exit 0 for any verdict that is better than this').choices(
    VERDICTS.filter((verdict) => verdict !== 'ready'),
  );
}

export function variableOption(): Option {
  return new Option('--var <name=value>', 'fill @var{name}, or ${name} in a .tftpl (repeatable)').argParser(
    (text, earlier: Record<string, string> | undefined) => {
      const [, name, value] = /^([\w-]+)=(.*)$/s.exec(text) ?? [];
      if (name === undefined) throw new InvalidArgumentError('Write it as NAME=VALUE.');
      return { ...earlier, [name]: value ?? '' };
    },
  );
}

export function withWaitOptions(command: Command): Command {
  command
    .option(
      '--check <command>',
      'must succeed in the guest once cloud-init has ended (repeatable)',
      (text, earlier: string[] | undefined) => [...(earlier ?? []), text],
    )
    .option('--check-user <name>', 'run the checks as this user')
    .option(
      '--check-retry <seconds>',
      'how long a failing check is retried',
      (text) => parseSeconds(text, 0),
      DEFAULT_CHECK_RETRY_SECONDS,
    )
    .option(
      '--timeout <seconds>',
      'from creation to verdict, checks included',
      (text) => parseSeconds(text, 0.001),
      DEFAULT_TIMEOUT_SECONDS,
    )
    .option('--allow-empty', 'accept user-data that is empty')
    .addOption(
      stepOption('upload', '<file:/path>', 'put a file on the guest once cloud-init has ended (repeatable)'),
    )
    .addOption(
      stepOption(
        'run',
        '<command>',
        'run it as root once cloud-init has ended, before the checks (repeatable)',
      ),
    )
    .option(
      '--parallel <number>',
      'how many members do those steps at once',
      countParser(1, MAX_FLEET_SIZE),
      DEFAULT_PARALLEL,
    );
  return withReportOptions(command);
}

export function withReportOptions(command: Command): Command {
  return command
    .addOption(failOnOption())
    .option('-v, --verbose', 'show the console, cloud-init.log and all of the output')
    .option('-q, --quiet', 'show no progress and no logs')
    .addOption(jsonOption());
}

/** Both kinds go into one list, because their order matters. */
function stepOption(kind: StepFlag['kind'], argument: string, description: string): Option {
  const option = new Option(`--${kind} ${argument}`, description).argParser(
    (text, earlier: StepFlag[] | undefined) => [...(earlier ?? []), { kind, text }],
  );
  option.attributeName = () => 'steps';
  return option;
}

export function countParser(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

function parseSeconds(text: string, least: number): number {
  const seconds = text.trim() === '' ? Number.NaN : Number(text);
  if (seconds >= least && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError(
    `Give a number of seconds${least > 0 ? ' above 0' : ''}, up to ${MAX_TIMEOUT_SECONDS}.`,
  );
}

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port number.');
}
