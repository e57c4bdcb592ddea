import { isUtf8 } from 'node:buffer';
import { child, itemsOf } from '../cloud-config/yaml-nodes.ts';
import type { Script } from '../diagnosis/scripts.ts';
import { readShell } from '../diagnosis/shell.ts';
import { Source } from '../diagnosis/source.ts';
import { lineFinder } from '../lint/text.ts';
import type { TracePoint } from '../run/events.ts';
import { toBytes } from '../userdata/bytes.ts';
import type { Part } from '../userdata/parts.ts';
import { findStretches, instrument } from './instrument.ts';

export interface Traced {
  parts: Part[];
  points: (TracePoint & { file: string })[];
  /** The scripts that are sent as they are, because tracing could change what they do. */
  untraced: number;
}

const LONGEST_COMMAND = 300;

/** The same parts with their shell scripts traced, and one more that replaces `runcmd` with a traced copy. */
export function traceParts(original: readonly Part[]): Traced {
  const source = new Source([], original, true);
  const traced: Traced = { parts: [...original], points: [], untraced: 0 };
  for (const script of source.scripts.filter(({ kind }) => kind === 'part' || kind === 'runcmd')) {
    const index = source.parts.findIndex((part) => part === script.part);
    const part = original[index];
    const isSafe = part
      ? script.isShell && !script.isTemplate && isUtf8(part.content) && script.text.startsWith('#!')
      : isRuncmdKnown(source);
    const text = isSafe && !script.isUnread ? traceScript(script, traced.points) : null;
    if (text === null) traced.untraced += 1;
    else if (part) traced.parts[index] = { ...part, content: toBytes(text) };
    else traced.parts.push(runcmdPart(text));
  }
  return traced;
}

/** The copy must be just what cloud-init would have merged and joined. */
function isRuncmdKnown({ parts, config }: Source): boolean {
  const mayAddCommands = parts.some(({ type, isTemplate }) =>
    isTemplate ? !type.startsWith('text/x-shellscript') : /include|part-handler|jsonp|archive/.test(type),
  );
  const items = itemsOf(child(config, 'runcmd'));
  const words = items.flatMap((item) => (item.kind === 'list' ? item.items : [item]));
  // Anything but text makes cloud-init warn or fail, which a trace must not hide.
  return !mayAddCommands && words.every((word) => word.kind === 'scalar' && word.type === 'string');
}

function traceScript(script: Script, points: Traced['points']): string | null {
  const stretches = findStretches(script.text);
  if (stretches.length === 0) return null;
  const { handledStatements } = readShell(script.text);
  const lineAt = lineFinder(script.text);
  const firstId = points.length;
  for (const { offset, end } of stretches) {
    const { file, line } = script.placeOf(lineAt(offset));
    const command = script.text.slice(offset, Math.min(end, offset + LONGEST_COMMAND));
    points.push({
      id: points.length,
      script: script.name,
      file: file ?? '',
      line: line ?? 1,
      command,
      isHandled: handledStatements.has(offset),
    });
  }
  return instrument(script.text, stretches, firstId);
}

/** A later `runcmd` replaces an earlier one, so the user's YAML need not be rewritten. */
function runcmdPart(script: string): Part {
  // cloud-init adds the first line and the last line end.
  const commands = script.slice(script.indexOf('\n') + 1, -1);
  // JSON's escapes are YAML's too, but YAML refuses or folds some characters that JSON leaves alone.
  const item = JSON.stringify(commands).replace(
    /[\x7f-\xa0\u2028\u2029\ufeff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return {
    type: 'text/cloud-config',
    declaredType: null,
    filename: 'firstboot-trace',
    headers: {},
    content: toBytes(`#cloud-config\nruncmd:\n  - ${item}\n`),
    origin: { file: 'the traced runcmd', container: 'file', inGzipPart: false, line: 1, contentLine: null },
  };
}
