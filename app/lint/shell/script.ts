import { child, itemsOf, lineInScalar, pythonString } from '../../cloud-config/yaml-nodes.ts';
import type { YamlNode } from '../../cloud-config/yaml-nodes.ts';
import type { Details, Report } from '../report.ts';
import type { RuleId } from '../rules.ts';
import type { Config, Scope } from '../scope.ts';
import { lineFinder } from '../text.ts';
import { TOP_LEVEL, changed } from './calls.ts';
import type { Call, Surroundings, Visit } from './calls.ts';
import { parseOrRecall } from './parse-cache.ts';

/** When cloud-init runs a script. `never` is a written file that is left for something else to run. */
export type Stage = 'boothook' | 'bootcmd' | 'runcmd' | 'script' | 'per-boot' | 'never';

export interface ScriptSource {
  scope: Scope;
  text: string;
  stage: Stage;
  /** `sh` is whichever shell the image has there. */
  shell: 'sh' | 'dash' | 'bash';
  /** Written files and `sh -c` strings are started by other commands, which may set variables for them. */
  kind: 'part' | 'commands' | 'file' | 'argument';
  reportLine: Report;
  /** The command that starts a written file or a `-c` string. */
  startedBy?: { script: Script; call: Call } | undefined;
}

export interface Script extends ScriptSource {
  visits: Visit[];
  calls: Call[];
  lineAt: (offset: number) => number;
  report: (rule: RuleId, at: { pos: number }, message: string, details?: Details) => void;
}

const DEEPEST_SHELL_ARGUMENT = 3;
const DEEPEST_NESTING = 24;

/** The shell that a `#!` line names, or null for any other interpreter. */
export function shellOf(text: string): ScriptSource['shell'] | null {
  const name = /^#![ \t]*\S*?\b(?:env +(?:-S +)?)?(sh|dash|bash)(?=\s|$)/.exec(text.slice(0, 200))?.[1];
  return (name as ScriptSource['shell'] | undefined) ?? null;
}

/** The script itself, then those that it hands to `sh -c`, `bash -c` or `su -c`. */
export function parseScript(source: ScriptSource, around: Surroundings = TOP_LEVEL, depth = 0): Script[] {
  if (isTooTangled(source.text)) {
    source.reportLine(
      'not-checked',
      1,
      `Lint does not look into shell that nests more than ${DEEPEST_NESTING} deep.`,
    );
    return [];
  }
  const { visits, calls } = parseOrRecall(source.text, around);
  const lineAt = lineFinder(source.text);
  const script: Script = {
    scope: source.scope,
    text: source.text,
    stage: source.stage,
    shell: source.shell,
    kind: source.kind,
    reportLine: source.reportLine,
    startedBy: source.startedBy,
    visits,
    calls,
    lineAt,
    report: (rule, { pos }, message, details) => source.reportLine(rule, lineAt(pos), message, details),
  };
  const inner =
    depth < DEEPEST_SHELL_ARGUMENT ? calls.flatMap((call) => shellArgument(script, call, depth)) : [];
  return [script, ...inner];
}

/** The parser's work grows with the depth of substitutions, and with the here-documents that one line opens. */
export function isTooTangled(text: string): boolean {
  let [depth, heredocs] = [0, 0];
  for (const [mark] of text.matchAll(/[$<>]\(|\$\{|[)}\n]|<<(?=[^<\n])/g)) {
    if (mark === '\n') heredocs = 0;
    else if (mark === '<<') heredocs += 1;
    else depth = Math.max(0, depth + (mark.length === 1 ? -1 : 1));
    if (depth > DEEPEST_NESTING || heredocs > DEEPEST_NESTING) return true;
  }
  return false;
}

function shellArgument(outer: Script, call: Call, depth: number): Script[] {
  const { name, args, node } = call;
  // A user's login shell is unknown, so the more lenient one is assumed.
  const shell = name === 'su' || name === 'runuser' ? 'bash' : name;
  if (shell !== 'sh' && shell !== 'bash' && shell !== 'dash') return [];
  const text = args[args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg)) + 1 || args.length];
  const word = node.args.find((arg) => arg.type === 'Word' && arg.value === text);
  // What the outer shell expands first cannot be known.
  if (text === undefined || !word || (!word.text.startsWith("'") && /[$`]/.test(text))) return [];
  const reportLine: Report = (rule, line, message, details) =>
    outer.reportLine(rule, outer.lineAt(word.pos) + (line ?? 1) - 1, message, {
      severity: details?.severity,
    });
  const isDetached = call.wrappers.includes('setsid') || call.wrappers.includes('timeout');
  const around = changed(call, {
    inSubshell: true,
    isBackground: call.isBackground || isDetached,
    isConditional: call.isConditional || call.wrappers.includes('cloud-init-per'),
  });
  const startedBy = { script: outer, call };
  return parseScript({ ...outer, text, shell, kind: 'argument', reportLine, startedBy }, around, depth + 1);
}

/** cloud-init joins all items of `runcmd`, or of `bootcmd`, into one script for `/bin/sh`. */
export function joinCommands({ scope, root }: Config, key: 'runcmd' | 'bootcmd'): ScriptSource {
  const lines: { line: number; isVerbatim: boolean }[] = [];
  let text = '';
  for (const item of itemsOf(child(root, key))) {
    const command = commandOf(item);
    const isVerbatim = item.kind === 'scalar' && (item.style === 'literal' || item.style === 'plain');
    const block =
      item.kind === 'list'
        ? item.items.find((word) => word.kind === 'scalar' && word.style === 'literal')
        : item;
    command.split('\n').forEach((_, index) => {
      const line =
        block?.kind === 'scalar' ? Math.min(lineInScalar(block, index + 1), block.lastLine) : item.line;
      lines.push({ line, isVerbatim });
    });
    text += `${command}\n`;
  }
  const reportLine: Report = (rule, lineInScript, message, details) => {
    const { line = 1, isVerbatim = false } = lines[(lineInScript ?? 1) - 1] ?? lines.at(-1) ?? {};
    scope.report(rule, line, message, isVerbatim ? details : { severity: details?.severity });
  };
  return { scope, text, stage: key, shell: 'sh', kind: 'commands', reportLine };
}

function commandOf(item: YamlNode): string {
  if (item.kind === 'scalar') return item.type === 'string' ? item.text : '';
  return itemsOf(item)
    .map((word) => `'${word.kind === 'scalar' ? pythonString(word).replaceAll("'", "'\\''") : ''}'`)
    .join(' ');
}
