import { child, itemsOf } from '../cloud-config/yaml-nodes.ts';
import type { SeenSign } from '../run/digest-types.ts';
import { exitCodeOf } from '../run/trace-entries.ts';
import { keysOfModule, placeOfMention, placeOfModule } from './module-keys.ts';
import { NOWHERE, cause, quoted } from './observation.ts';
import type { Observation, Place } from './observation.ts';
import { evidenceOf, exceptionOf } from './reports.ts';
import type { Report } from './reports.ts';
import type { Source } from './source.ts';

const FIXES: readonly (readonly [said: RegExp, fix: string])[] = [
  [
    /Unknown user or group/,
    'write_files runs before users are created. Add `defer: true`, and check the name.',
  ],
  [
    /shellify/,
    'Every item must be text or a list. Quote a command that holds `: `, or that YAML reads as a number or a boolean.',
  ],
  [
    /Could not get lock/,
    'Another package manager was running. Wait for it in `bootcmd`, or turn off unattended upgrades in the image.',
  ],
  [
    /install.* packages|Unable to locate package|No match for/,
    "Check the package's name for this distribution, and that the guest reaches its mirrors.",
  ],
  [/apt-get.*update|Failed to fetch/, 'Check the sources, and that the guest reaches them.'],
  [/Invalid timezone/, 'Use a name from `timedatectl list-timezones`, such as Europe/Berlin.'],
  [/useradd|create user/, "Check the user's name and that the groups exist."],
  [/base64|padding|[dD]ecompress/, 'The content does not match its `encoding`.'],
];

/** `lead` holds the module's warnings before it gave up, and `printed` what its package manager said. */
export function moduleFailed(
  module: string,
  report: Report,
  lead: Report[],
  printed: SeenSign[],
  source: Source,
): Observation {
  const stderr = report.detail.find((line) => /^Stderr: (?!-$)/.test(line))?.slice('Stderr: '.length);
  const exception = exitCodeOf(report) === null ? exceptionOf(report) : null;
  const said = [printed[0]?.text, stderr, exception, ...lead.map(({ text }) => text)].filter(
    (text) => typeof text === 'string',
  );
  const evidence = [
    ...printed.map(({ text }) => text),
    ...lead.slice(0, 3).map(({ text }) => text),
    evidenceOf(report),
  ].join('\n');
  const keys = keysOfModule(module);
  const isShellify = evidence.includes('shellify');
  const place =
    (isShellify ? unusableItem(source, module) : null) ??
    placeOfMention(source, keys, said) ??
    placeOfModule(source, module);
  const reason = isShellify ? 'an item is not a command, so none of them ran' : said[0] && quoted(said[0]);
  const isForeign = source.isComplete && place.file === null;
  const otherwise = isForeign
    ? 'No key of the user-data drives this module. If an earlier cause does not explain it, the image or the vendor-data does.'
    : `Check the values under \`${keys[0]}\`.`;
  return cause('module-failed', `The module ${module} failed${reason ? `: ${reason}` : ''}.`, {
    ...place,
    evidence,
    fix: FIXES.find(([pattern]) => pattern.test(evidence))?.[1] ?? otherwise,
    log: report.log,
  });
}

function unusableItem(source: Source, key: string): Place | null {
  const item = itemsOf(child(source.config, key)).find(
    (node) =>
      node.kind === 'map' || (node.kind === 'scalar' && node.type !== 'string' && node.type !== 'null'),
  );
  return item ? source.placeOfNode(item) : null;
}

/** An error outside any module ends its whole stage. */
export function stageFailed(report: Report, source: Source): Observation {
  const stage = /^failed stage (\S+)/.exec(report.text)?.[1];
  const reason = exceptionOf(report) ?? (stage ? null : report.text);
  const details = { evidence: [report.text, ...report.detail.slice(-1)].join('\n'), log: report.log };
  const include = reason ? findInclude(reason, source) : null;
  if (include) {
    const message =
      'cloud-init could not fetch this #include, and gave up before it set up users, keys or anything else.';
    const fix =
      'Make sure that the guest can reach the address this early in its boot, or put the content into the user-data.';
    return cause('cloud-init-error', message, { ...details, ...include, fix });
  }
  const what = stage ? `cloud-init's stage ${stage} failed` : 'cloud-init reported an error';
  return cause('cloud-init-error', `${what}${reason ? `: ${quoted(reason)}` : ''}.`, {
    ...details,
    ...NOWHERE,
    fix: 'The traceback in cloud-init.log shows what it was doing.',
  });
}

function findInclude(reason: string, source: Source): Place | null {
  const addresses = source.parts
    .filter(({ type }) => type.includes('include'))
    .flatMap((part) =>
      part.text.split('\n').map((text, index) => ({ text: text.trim(), place: part.placeOf(index + 1) })),
    )
    .filter(({ text }) => URL.canParse(text))
    .map(({ text, place }) => ({ url: new URL(text), place }))
    .filter(({ url }) => reason.includes(url.hostname || url.pathname));
  return (addresses.find(({ url }) => reason.includes(url.pathname)) ?? addresses[0])?.place ?? null;
}
