import { validate } from '../cloud-config/validate.ts';
import type { Violation } from '../cloud-config/validate.ts';
import { keysOfModule, placeOfMention } from './module-keys.ts';
import { blame, cause, note, quoted } from './observation.ts';
import type { Details, Observation } from './observation.ts';
import { evidenceOf } from './reports.ts';
import type { Report } from './reports.ts';
import type { Source } from './source.ts';

const SCHEMA = /^(?:cloud-config failed schema validation|Invalid cloud-config provided)/;
const DEPRECATED_KEYS = /^Deprecated cloud-config provided/;
// What cloud-init says when it does as it was told.
const ANNOUNCEMENT = /^Rebooting after upgrade or install/;
// These run on every image, whatever the user-data says.
const IMAGE_MODULES =
  /^(?:growpart|resizefs|locale|set_hostname|update_hostname|ssh|ssh_authkey_fingerprints|keys_to_console|scripts_vendor|consume_vendor_data2?|search_\w+|setup_datasource|activate_datasource|check_cache)$/i;
const IMAGE_TOPICS = /datasource|metadata|network|activator|dhcp|netplan|url_helper|growpart|vendor/i;
const MAX_VIOLATIONS = 10;

/** A warning lowers the verdict only if the user-data caused it. */
export function readWarning(report: Report, source: Source): Observation[] {
  const { text, logger } = report;
  const details = { evidence: evidenceOf(report), log: report.log };
  if (ANNOUNCEMENT.test(text)) return [];
  if (SCHEMA.test(text)) return fromSchema(source, details, false);
  if (DEPRECATED_KEYS.test(text)) return fromSchema(source, details, true);

  const module = report.module ?? /^cc_(\w+)\.py$/.exec(logger)?.[1] ?? null;
  const keys = module === null ? [] : keysOfModule(module);
  const place = placeOfMention(source, module === null ? [...source.config.entries.keys()] : keys, [text]);
  const isAsked =
    module === 'consume_user_data' || logger === 'user_data.py' || source.placeOfKeys(keys).file !== null;
  // Only cloud-init.log says which module a warning is from.
  const isUnplaced = module === null && report.log?.source !== 'cloud-init';
  const namesKey = [...source.config.entries.keys()].some((key) => text.split(/\W+/).includes(key));
  const mayBeAsked = isUnplaced
    ? !IMAGE_TOPICS.test(`${logger} ${text}`) && (place !== null || namesKey || !source.isComplete)
    : module !== null && !source.isComplete && !IMAGE_MODULES.test(module);
  const isUsers = isAsked || mayBeAsked;
  const message = isUsers
    ? `cloud-init warned: ${quoted(text)}`
    : `cloud-init warned about something that the user-data does not ask for: ${quoted(text)}`;
  const fix = /deprecat/i.test(text)
    ? 'Use the form that the warning names.'
    : 'Check the value that the warning names.';
  return [
    blame(
      isUsers,
      'cloud-init-warning',
      message,
      isUsers ? { ...details, ...(place ?? source.placeOfKeys(keys)), fix } : details,
    ),
  ];
}

/** cloud-init validates the image's, the vendor's and the user's configuration as one, and does not say where it failed. */
function fromSchema(source: Source, details: Details, isDeprecation: boolean): Observation[] {
  const code = isDeprecation ? 'cloud-init-warning' : 'schema-invalid';
  const all = validate(source.config);
  const ofThisKind = all.filter(({ kind }) => (kind === 'deprecated') === isDeprecation);
  const isNamed = (key: string): boolean =>
    new RegExp(`(?:^|\\s)${key.slice(0, 256).replace(/\W/g, '.')}[.:]`).test(details.evidence ?? '');
  // What one version deprecates, an older one may not know yet.
  const violations = isDeprecation
    ? ofThisKind.filter(({ path }) => isNamed(path.split(/[.[]/, 1)[0] ?? ''))
    : ofThisKind.length > 0
      ? ofThisKind
      : all;
  if (violations.length > 0) {
    return violations.slice(0, MAX_VIOLATIONS).map((violation) => {
      const { message, fix } = describe(violation);
      const place = source.placeOfNode(violation.kind === 'unknown-key' ? violation.entry.key : violation.at);
      return cause(code, `cloud-init warned about the cloud-config: ${message}.`, {
        ...details,
        ...place,
        fix,
      });
    });
  }
  const fix = '`sudo cloud-init schema --system` in the guest names the key.';
  const namedKeys = [...source.config.entries.keys()].filter(isNamed);
  const what = isDeprecation ? 'uses something deprecated' : 'does not fit its schema';
  if (namedKeys.length > 0 || !source.isComplete)
    return [
      cause(code, `cloud-init warned that the cloud-config ${what}.`, {
        ...details,
        ...source.placeOfKeys(namedKeys),
        fix,
      }),
    ];
  return [
    note(
      code,
      `cloud-init warned that some configuration ${what}. The user-data shows no such fault, so it is the image's or the vendor's.`,
      { ...details, fix },
    ),
  ];
}

function describe(violation: Violation): { message: string; fix: string } {
  const name = `\`${violation.path}\``;
  switch (violation.kind) {
    case 'unknown-key':
      return {
        message: `it does not know the key ${quoted(violation.entry.key.text)}, and ignored it`,
        fix: 'Check its spelling and its indentation.',
      };
    case 'type': {
      const { node, expected } = violation;
      const value = node.kind === 'scalar' ? quoted(node.text) : `a ${node.kind}`;
      const fix = expected.includes('string')
        ? 'Put the value in quotes, so that YAML reads it as text.'
        : 'Check the indentation and the dashes.';
      return {
        message: `${name} must be of type ${expected.join(' or ')}, and YAML reads ${value} as something else`,
        fix,
      };
    }
    case 'enum':
      return {
        message: `${name} has a value that it does not take`,
        fix: `Use one of: ${violation.allowed.join(', ')}.`,
      };
    case 'missing-key':
      return { message: `${name} lacks a key`, fix: `Add ${violation.oneOf.join(' or ')}.` };
    case 'constraint':
      return { message: `${name} must ${violation.must}`, fix: 'Change the value.' };
    case 'deprecated':
      return {
        message: `${name} is deprecated in this form since ${violation.since}`,
        fix: 'Use the form that the warning names.',
      };
  }
}
