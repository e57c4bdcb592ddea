import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import type { CarrierId } from '../delivery/carriers.ts';
import { UNRECOGNISED } from '../userdata/formats.ts';
import { requireParts, requireSize } from '../userdata/limits.ts';
import type { SourceFile } from '../userdata/source.ts';
import { checkAccounts } from './accounts.ts';
import { checkArchive } from './archives.ts';
import { stepsOf } from './boot.ts';
import type { Boot } from './boot.ts';
import { checkPartBytes } from './bytes.ts';
import { checkCommandItems } from './commands.ts';
import { checkDistribution } from './distribution.ts';
import type { Finding } from './finding.ts';
import { checkFirewalls } from './firewalls.ts';
import {
  checkBoothook,
  checkInclude,
  checkPartHandler,
  checkShebang,
  explainUnrecognised,
} from './headers.ts';
import { checkTemplate, otherBranches } from './jinja.ts';
import { checkMerging } from './merging.ts';
import { checkLabel, checkScriptNames } from './mime.ts';
import { openFile } from './open-file.ts';
import type { OpenedFile } from './open-file.ts';
import { checkOrder } from './order.ts';
import {
  checkConfigPlaceholders,
  checkFilePlaceholders,
  checkJinjaHeader,
  checkPlaceholders,
  checkScriptPlaceholders,
} from './placeholders.ts';
import { checkReboots } from './reboots.ts';
import { checkSchema } from './schema.ts';
import { isScriptType, partScope } from './scope.ts';
import type { Config, Scope } from './scope.ts';
import { checkConfigSecrets, checkSecrets } from './secrets.ts';
import { checkShell } from './shell/shell.ts';
import { checkSshAccess } from './ssh-access.ts';
import { TARGETS } from './targets.ts';
import type { TargetId } from './targets.ts';
import { checkUserCreation } from './user-creation.ts';
import { checkValues } from './values.ts';
import { checkWaits } from './waits.ts';
import { readWrittenFiles } from './written-files.ts';
import { readConfig } from './yaml.ts';

export interface LintOptions {
  /** Decides who can log in. Whether the user-data fits it is the encoder's to say. */
  provider?: CarrierId | undefined;
  target?: TargetId | undefined;
}

/** How much text is parsed: eight times what the most generous provider takes. */
const PARSING_BUDGET = 2 * 1024 * 1024;

const WRITTEN_WRONG = /^(unknown-key|invalid-value|deprecated|command-is-mapping|value-changes-type)$/;

/** The files together are one user-data, in order. Throws a refusal only for input past the limits. */
export async function lint(files: SourceFile[], options: LintOptions = {}): Promise<Finding[]> {
  const target = options.target ? TARGETS[options.target] : null;
  requireSize(
    files.reduce((sum, { bytes }) => sum + bytes.length, 0),
    'The user-data',
  );
  requireParts(files.length, 'The user-data');

  const opened: OpenedFile[] = [];
  const parts: Scope[] = [];
  const unpacked = { bytes: 0 };
  for (const file of files) {
    const result = await openFile(file);
    opened.push(result);
    for (const archive of result.archives)
      checkArchive(partScope(archive, parts.length, target, result.findings.report));
    for (const part of result.parts) {
      requireSize((unpacked.bytes += part.content.length), 'The user-data, once unpacked,');
      requireParts(
        parts.push(partScope(part, parts.length, target, result.findings.report)),
        'The user-data',
      );
    }
  }

  const hasPartHandler = parts.some(({ type }) => type === 'text/part-handler');
  const scopes = withinBudget(parts).flatMap((scope) => checkPart(scope, hasPartHandler) ?? []);
  const configs = scopes.flatMap((scope) => checkConfig(scope) ?? []);
  const decoded = { bytes: 0 };
  const written = configs.flatMap((one) => readWrittenFiles(one, decoded));
  for (const { text, isEncoded, report } of written) {
    if (isEncoded && text !== null) checkText(text, report);
  }
  const byIndex = new Map(scopes.map((scope) => [scope.index, scope]));
  const config = checkMerging(scopes, configs);
  const scripts = checkShell(scopes, configs, written).filter(({ stage }) => stage !== 'never');
  checkBoot({
    scopes,
    config,
    files: written,
    scripts,
    steps: stepsOf(scripts),
    target,
    provider: options.provider ?? null,
    isIncomplete: hasPartHandler || scopes.some(({ type, isGuess }) => isGuess || type.includes('include')),
    reportAt: (rule, node, message, details) =>
      byIndex.get(node.part)?.report(rule, node.line, message, details),
  });

  return opened.flatMap(({ findings }) => findings.sorted());
}

function withinBudget(parts: Scope[]): Scope[] {
  let budget = PARSING_BUDGET;
  return parts.filter(({ text, report }) => {
    const fits = text.length <= budget;
    if (fits) budget -= text.length;
    else report('not-checked', null, 'Lint reads 2 MiB of text at most, and did not look into this part.');
    return fits;
  });
}

function checkText(text: string, report: Scope['report']): void {
  checkPlaceholders(text, report);
  checkSecrets(text, report);
}

/** Gives the part as its handler gets it, or null if there is nothing more to check. */
function checkPart(part: Scope, hasPartHandler: boolean): Scope | null {
  if (!checkPartBytes(part) || !checkLabel(part, hasPartHandler)) return null;
  checkText(part.text, part.report);
  const scope = part.type === 'text/jinja2' ? checkTemplate(part) : part;
  if (!scope) return null;
  const { type } = scope;
  if (type === UNRECOGNISED || type === 'text/plain') {
    // What was meant is checked too, so that fixing the header brings no new surprises.
    const meant = explainUnrecognised(scope);
    return meant === null ? null : { ...scope, type: meant };
  }
  const other = scope !== part && type === 'text/cloud-config' ? otherBranches(part, scope) : null;
  // Only what is written wrong counts here: with each `if` left out, the rest may look incomplete.
  if (other)
    checkConfig({
      ...other,
      report: (rule, ...rest) => {
        if (WRITTEN_WRONG.test(rule)) other.report(rule, ...rest);
      },
    });
  checkJinjaHeader(scope);
  // Google hands a startup script to bash, which needs no `#!` line.
  if (scope.part.declaredType === STARTUP_SCRIPT_TYPE && !scope.text.startsWith('#!')) return scope;
  if (isScriptType(type)) checkShebang(scope.text, scope.report);
  else if (type === 'text/cloud-boothook') checkBoothook(scope);
  else if (type.startsWith('text/x-include')) checkInclude(scope);
  else if (type === 'text/part-handler') checkPartHandler(scope);
  return scope;
}

function checkConfig(scope: Scope): Config | null {
  const root = scope.type === 'text/cloud-config' ? readConfig(scope) : null;
  if (!root) return null;
  const config = { scope, root };
  checkSchema(config);
  checkValues(config);
  checkCommandItems(config);
  checkConfigPlaceholders(config);
  checkConfigSecrets(config);
  return config;
}

function checkBoot(boot: Boot): void {
  checkScriptNames(boot.scopes);
  boot.scripts.forEach(checkScriptPlaceholders);
  checkFilePlaceholders(boot);
  checkOrder(boot);
  checkWaits(boot);
  checkReboots(boot);
  checkAccounts(boot);
  checkUserCreation(boot);
  checkSshAccess(boot);
  checkFirewalls(boot);
  checkDistribution(boot);
}
