import { child, itemsOf, lineInScalar, pythonString, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlMap, YamlNode } from '../cloud-config/yaml-nodes.ts';
import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import { FirstbootError } from '../errors.ts';
import { isTooTangled } from '../lint/shell/script.ts';
import { toText } from '../userdata/bytes.ts';
import { peel } from '../userdata/layers.ts';
import { NOWHERE } from './observation.ts';
import type { Place } from './observation.ts';
import { baseName, readShell } from './shell.ts';
import type { ShellCommand } from './shell.ts';
import type { SourcePart } from './source.ts';

export interface Command extends ShellCommand {
  place: Place;
  script: Script;
}

/** Something of the user's that the guest executes, with the lines that the guest's copy has. */
export interface Script {
  kind: 'part' | 'boothook' | 'runcmd' | 'bootcmd' | 'startup' | 'file';
  /** Its file name in the guest, or the whole path of a file that the user-data writes. */
  name: string;
  /** The part that it is, if it is one. */
  part?: SourcePart;
  text: string;
  isShell: boolean;
  /** Its lines may have moved when it was rendered. */
  isTemplate: boolean;
  commands: Command[];
  /** It nests too deep to be parsed in good time, so its commands are not known. */
  isUnread: boolean;
  runsAs(path: string): boolean;
  /** Null stands for the script as a whole. */
  placeOf(line: number | null): Place;
}

type Draft = Omit<Script, 'commands' | 'isShell' | 'isUnread'>;

/** Stands for a template's value: to the shell's parser, something that could be anything. */
export const TEMPLATE_VALUE = '$JINJA';

const SHELL_SHEBANG = /^\s*#![ \t]*\S*?\b(?:env +(?:-S +)?)?(?:sh|dash|bash|ash)(?=\s|$)/;
const STARTUP_PATH = /\/metadata-scripts\w*\/startup-script$/;
const MAX_WRITTEN_BYTES = 256 * 1024;

/** For when the line is not known: a script's first line would be taken for the culprit. */
export function wholeScript(script: Script): Place {
  const place = script.placeOf(null);
  return place.line === 1 ? { ...place, line: null } : place;
}

export function describeScript({ kind, name }: Script): string {
  if (kind === 'runcmd' || kind === 'bootcmd') return `\`${kind}\``;
  if (kind === 'startup') return 'The startup script';
  return kind === 'boothook' ? 'The boothook' : /^part-\d+$/.test(name) ? 'The script' : `The script ${name}`;
}

/** In the order in which they run, then the files that these may start. */
export function findScripts(parts: readonly SourcePart[], config: YamlMap): Script[] {
  const drafts = [
    ...parts.filter(({ type }) => type === 'text/cloud-boothook').map(fromBoothook),
    ...fromCommands('bootcmd', config, parts),
    ...parts.filter(({ type }) => type.startsWith('text/x-shellscript')).map(fromPart),
    ...fromCommands('runcmd', config, parts),
  ];
  const written = itemsOf(child(config, 'write_files')).flatMap((entry) => fromWrittenFile(entry, parts));
  const scripts = drafts.flatMap((draft) => complete(draft, true));
  const files = [...scripts, ...written.flatMap((draft) => complete(draft, true))].filter(
    ({ kind }) => kind === 'file',
  );
  return [...scripts.filter(({ kind }) => kind !== 'file'), ...files];
}

/** The script, then the scripts that it writes with a here-document. */
function complete(draft: Draft, followsHeredocs: boolean): Script[] {
  const hasShebang = draft.text.trimStart().startsWith('#!');
  if (draft.kind === 'file' && !hasShebang && !/\.(?:ba)?sh$|\.py$/.test(draft.name)) return [];
  const isShell = hasShebang ? SHELL_SHEBANG.test(draft.text) : !draft.name.endsWith('.py');
  const script: Script = { ...draft, isShell, isUnread: isShell && isTooTangled(draft.text), commands: [] };
  if (!isShell || script.isUnread) return [script];
  const { commands, writtenFiles } = readShell(draft.text);
  script.commands = commands.map((command) =>
    Object.assign(command, {
      text: command.text.replaceAll(TEMPLATE_VALUE, '{{ … }}'),
      script,
      place: draft.placeOf(command.line),
    }),
  );
  const inner = (followsHeredocs ? writtenFiles : []).flatMap(({ path, text, line }) =>
    complete(
      writtenFile(path, text, (inside) => draft.placeOf(line + (inside ?? 1) - 1)),
      false,
    ),
  );
  return [script, ...inner];
}

/** cloud-init keeps only these characters of a part's file name. */
function cleanName(name: string): string {
  return name.replaceAll('/', '_').replace(/[^\w().-]/g, '');
}

function fromPart(part: SourcePart): Draft {
  const name = cleanName(part.name);
  const skipped = part.isTemplate ? 1 : 0;
  const isStartup = part.part.declaredType === STARTUP_SCRIPT_TYPE;
  return {
    kind: isStartup ? 'startup' : 'part',
    part,
    name,
    text: part.text.slice(skipped),
    isTemplate: part.isTemplate,
    runsAs: (path) =>
      isStartup
        ? STARTUP_PATH.test(path)
        : /\/scripts\/(?:per-\w+\/)?[^/]+$/.test(path) && baseName(path) === name,
    placeOf: (line) => part.placeOf((line ?? 1) + skipped),
  };
}

function fromBoothook(part: SourcePart): Draft {
  const name = cleanName(part.name);
  const header = /^\s*#cloud-boothook\s*/i.exec(part.text)?.[0] ?? '';
  const skipped = header.split('\n').length - 1;
  return {
    kind: 'boothook',
    name,
    text: part.text.slice(header.length),
    isTemplate: part.isTemplate,
    runsAs: (path) => path.endsWith(`/boothooks/${name}`),
    placeOf: (line) => part.placeOf((line ?? 1) + skipped),
  };
}

/** cloud-init joins the items into one script, under a `#!` line of its own. */
function fromCommands(key: 'runcmd' | 'bootcmd', config: YamlMap, parts: readonly SourcePart[]): Draft[] {
  const entry = config.entries.get(key);
  if (!entry) return [];
  const placeOf = (node: YamlNode, line: number): Place => parts[node.part]?.placeOf(line) ?? NOWHERE;
  const lines = ['#!/bin/sh'];
  const whole = placeOf(entry.key, entry.key.line);
  const places = [whole];
  for (const item of itemsOf(entry.value)) {
    if (item.kind === 'map' || (item.kind === 'scalar' && item.type !== 'string')) continue;
    const words = itemsOf(item).map((word) => (word.kind === 'scalar' ? pythonString(word) : ''));
    const command = stringOf(item) ?? words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
    const block = itemsOf(item).find((word) => word.kind === 'scalar' && word.style === 'literal') ?? item;
    command.split('\n').forEach((text, index) => {
      lines.push(text);
      const line =
        block.kind === 'scalar' ? Math.min(lineInScalar(block, index + 1), block.lastLine) : item.line;
      places.push(placeOf(item, line));
    });
  }
  const path = key === 'runcmd' ? /\/scripts\/runcmd$/ : /\/tmp\w{6,}\.sh$|\/bootcmd$/;
  return [
    {
      kind: key,
      name: key,
      text: `${lines.join('\n')}\n`,
      isTemplate: parts[entry.key.part]?.isTemplate ?? false,
      runsAs: (candidate) => path.test(candidate),
      placeOf: (line) => (line === null ? whole : (places[line - 1] ?? places.at(-1) ?? whole)),
    },
  ];
}

function fromWrittenFile(entry: YamlNode, parts: readonly SourcePart[]): Draft[] {
  const path = stringOf(child(entry, 'path'));
  const content = child(entry, 'content');
  const part = content && parts[content.part];
  if (!path || content?.kind !== 'scalar' || !part) return [];
  const isEncoded =
    content.type === 'binary' || /b64|base64|gz/.test(stringOf(child(entry, 'encoding')) ?? '');
  const text = isEncoded ? decoded(content.text, path) : content.text;
  const placeOf = (line: number | null): Place =>
    part.placeOf(isEncoded ? content.line : lineInScalar(content, line ?? 1));
  return text.length > MAX_WRITTEN_BYTES ? [] : [writtenFile(path, text, placeOf)];
}

function decoded(base64: string, name: string): string {
  try {
    return toText(peel(Buffer.from(base64, 'base64'), name).content);
  } catch (error) {
    if (error instanceof FirstbootError) return '';
    throw error;
  }
}

function writtenFile(name: string, text: string, placeOf: Script['placeOf']): Draft {
  const runsAs = (path: string): boolean =>
    path.startsWith('/') && name.startsWith('/') ? path === name : baseName(path) === baseName(name);
  return { kind: 'file', name, text, isTemplate: false, runsAs, placeOf };
}
