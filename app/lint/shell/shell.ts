import { checkInterpreter, checkShebang } from '../headers.ts';
import { isScriptType } from '../scope.ts';
import type { Config, Scope } from '../scope.ts';
import { excerpt, lineFinder } from '../text.ts';
import type { WrittenFile } from '../written-files.ts';
import { checkBashisms } from './bashisms.ts';
import { changed, operandsOf } from './calls.ts';
import type { Call } from './calls.ts';
import { beginParsing } from './parse-cache.ts';
import { checkPrompts } from './prompts.ts';
import { joinCommands, parseScript, shellOf } from './script.ts';
import type { Script, ScriptSource, Stage } from './script.ts';
import { checkSyntax } from './syntax.ts';
import { checkVariables, namesSetBy } from './variables.ts';

interface Start {
  script: Script;
  call: Call;
  /** The shell that is named on the command line, which then ignores `#!`. */
  shell: ScriptSource['shell'] | null;
}

const LARGEST_WRITTEN_SCRIPT = 512 * 1024;

/** Finds and checks shell wherever it sits. Gives the scripts that parse, for the rules about the whole boot. */
export function checkShell(scopes: Scope[], configs: Config[], files: WrittenFile[]): Script[] {
  beginParsing();
  const scripts = [
    ...configs.flatMap((config) => [joinCommands(config, 'bootcmd'), joinCommands(config, 'runcmd')]),
    ...scopes.flatMap((scope) => partSource(scope) ?? []),
  ].flatMap((source) => parseScript(source));
  const starts = findStarts(scripts);
  let budget = LARGEST_WRITTEN_SCRIPT;
  for (const file of files) {
    if ((budget -= file.text?.startsWith('#!') || starts.has(file.path) ? (file.text?.length ?? 0) : 0) < 0)
      break;
    for (const script of writtenScript(file, starts.get(file.path))) scripts.push(script);
  }

  const texts = [
    ...scopes.map(({ text }) => text),
    ...files.map(({ text, isEncoded }) => (isEncoded && text) || ''),
  ];
  const assumesYes = texts.some((text) => /assume-?yes\W{1,4}(true|1|yes)/i.test(text));
  const sound = scripts.filter(checkSyntax);
  const names = new Map(sound.map((script) => [script, namesSetBy(script)]));
  const union = (keep: (script: Script) => boolean): Set<string> => {
    const all = new Set<string>();
    for (const [script, set] of names) if (keep(script)) for (const name of set) all.add(name);
    return all;
  };
  // Merged parts share one runcmd script.
  const shared = {
    runcmd: union(({ stage }) => stage === 'runcmd'),
    bootcmd: union(({ stage }) => stage === 'bootcmd'),
  };
  const anywhere = union(() => true);
  for (const text of texts) for (const [, name = ''] of text.matchAll(/\b(\w{1,64})=/g)) anywhere.add(name);

  for (const script of sound) {
    const { kind, stage } = script;
    const pool =
      kind === 'file' || kind === 'argument'
        ? anywhere
        : stage === 'runcmd' || stage === 'bootcmd'
          ? shared[stage]
          : null;
    checkBashisms(script);
    checkVariables(script, names.get(script) ?? new Set(), (name) => pool?.has(name) ?? false);
    if (stage !== 'never') checkPrompts(script, assumesYes);
  }
  checkExecutable(files, starts, scripts);
  return sound;
}

function partSource(scope: Scope): ScriptSource | null {
  const isBoothook = scope.type === 'text/cloud-boothook';
  if (!isBoothook && !isScriptType(scope.type)) return null;
  const shell = shellOf(scope.text.replace(/^\s*(#cloud-boothook\s*)?/, ''));
  const stage = isBoothook ? 'boothook' : scope.type.endsWith('per-boot') ? 'per-boot' : 'script';
  // cloud-init converts the line ends of these, but only if the first is CRLF.
  const isConverted = /^[^\n]*\r\n/.test(scope.text);
  const stray = isConverted ? -1 : scope.text.split('\n').findIndex((line) => line.endsWith('\r'));
  if (shell && stray >= 0) {
    const message =
      'This line ends in CRLF but the first does not, so cloud-init converts nothing, and the carriage return becomes part of the last word.';
    scope.report('script-crlf', stray + 1, message, { severity: 'warning' });
  }
  return (
    shell && {
      scope,
      text: scope.text.replaceAll('\r\n', '\n'),
      stage,
      shell,
      kind: 'part',
      reportLine: scope.report,
    }
  );
}

/** The first command that runs each path. */
function findStarts(scripts: Script[]): Map<string, Start> {
  const starts = new Map<string, Start>();
  for (const script of scripts) {
    // cloud-init starts in the root folder. Empty once the folder cannot be told.
    let folder = script.kind === 'argument' ? '' : '/';
    for (const call of script.calls) {
      const { name, program } = call;
      if (name === 'cd')
        folder = /^\/[^$`]*$/.test(call.args[0] ?? '') ? `${call.args[0]}/`.replace('//', '/') : '';
      const named = name === 'sh' || name === 'bash' || name === 'dash' ? name : null;
      const shell = name === '.' || name === 'source' ? script.shell : named;
      const path = (shell ? operandsOf(call)[0] : program)?.replace(/^\.\//, () => folder);
      if (path?.startsWith('/') && !starts.has(path) && !(named && call.args.includes('-c')))
        starts.set(path, { script, call, shell });
    }
  }
  return starts;
}

function stageOf(file: WrittenFile, start: Start | undefined): Stage {
  if (start) return start.call.isBackground || start.call.hasInput ? 'never' : start.script.stage;
  const folder = /^\/var\/lib\/cloud\/scripts\/(per-\w+)\//.exec(file.path)?.[1];
  if (folder === undefined) return 'never';
  return folder === 'per-boot' ? folder : 'script';
}

function writtenScript(file: WrittenFile, start: Start | undefined): Script[] {
  const { scope, text, path, report } = file;
  if (text === null || file.appends) return [];
  const hasShebang = text.startsWith('#!');
  // A shell that is told to execute text with no `#!` at its very start runs that text itself.
  const fallback = start && !hasShebang && !text.includes('\0') ? start.script.shell : null;
  const shell = start?.shell ?? shellOf(text) ?? fallback;
  if (/^[^\n]*\r\n/.test(text) && (hasShebang || shell)) {
    const message = `${excerpt(path)} has CRLF line ends, which \`write_files\` keeps, so it fails with "not found". Convert it to LF before encoding it.`;
    // An interpreter that is named on the command line may not mind them.
    report('script-crlf', null, message, { severity: shell || start ? 'error' : 'warning' });
    return [];
  }
  if (shell && text.includes('\r\n')) {
    const message = 'This line ends in CRLF, and the carriage return becomes part of its last word.';
    report('script-crlf', lineFinder(text)(text.indexOf('\r\n')), message, { severity: 'warning' });
  }
  const stage = stageOf(file, start);
  const isExecuted = start ? start.shell === null : ((file.mode ?? 0) & 0o111) !== 0;
  if (hasShebang && isExecuted && !/^#![^\n]*(\$\{|\{\{)/.test(text.slice(0, 200)))
    checkInterpreter(text, 1, report);
  // cloud-init has no such fallback for the folders that it runs.
  if (!hasShebang && !start && isExecuted && stage !== 'never' && !text.includes('\0'))
    checkShebang(text, report);
  // A template for some other tool is not shell yet.
  if (!shell || (stage === 'never' && /\.(j2|tmpl|tpl|tftpl|erb|template|in)$/.test(path))) return [];
  return parseScript(
    { scope, text, stage, shell, kind: 'file', reportLine: report, startedBy: start },
    start && changed(start.call, { inSubshell: false, isTested: false, inLoopTest: false }),
  );
}

function checkExecutable(files: WrittenFile[], starts: Map<string, Start>, scripts: Script[]): void {
  // Any of these may add the permission, in ways that are not worth following.
  const changers = scripts.flatMap(({ calls }) =>
    calls.filter(({ name, args }) => /^(chmod|install)$/.test(name) || args.includes('chmod')),
  );
  const touched = new Set(changers.flatMap(operandsOf).map((path) => path.slice(path.lastIndexOf('/') + 1)));
  const isVague = changers.some(({ args }) => args.some((arg) => /[*$]|^-R|^chmod$/.test(arg)));
  const lastWrites = new Map(files.map((file) => [file.path, file]));
  for (const file of isVague ? [] : lastWrites.values()) {
    const { path, mode, scope, entry } = file;
    if (mode === null || (mode & 0o111) !== 0 || touched.has(path.slice(path.lastIndexOf('/') + 1))) continue;
    const start = starts.get(path);
    const advice = "Give its entry `permissions: '0755'`.";
    if (start?.shell === null) {
      const message = `${excerpt(path)} is written without permission to execute, so this fails with "Permission denied". ${advice}`;
      start.script.report('script-not-executable', start.call.node, message);
    } else if (!start && stageOf(file, start) !== 'never') {
      scope.report(
        'script-not-executable',
        entry.line,
        `cloud-init skips ${excerpt(path)}, because it is not executable. ${advice}`,
      );
    }
  }
}
