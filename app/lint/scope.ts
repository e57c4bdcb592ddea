import type { Placed, YamlMap } from '../cloud-config/yaml-nodes.ts';
import { toText } from '../userdata/bytes.ts';
import { lineInFile } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import type { Details, Report } from './report.ts';
import type { RuleId } from './rules.ts';
import { readSilences } from './silence.ts';
import type { Target } from './targets.ts';

/** One part, as the rules see it. They count lines in `text`, and the scope finds those in the user's file. */
export interface Scope {
  index: number;
  part: Part;
  /** For a Jinja template, the type of what it renders to. */
  type: string;
  text: string;
  target: Target | null;
  /** The text is a guess at what a template renders to. */
  isGuess: boolean;
  report: Report;
  /** For findings about the part's headers: lines are those of the file. */
  reportInFile: Report;
  fileLine: (line: number) => number;
}

export interface Config {
  scope: Scope;
  root: YamlMap;
}

/** For rules about the merged cloud-config, whose nodes come from several parts. */
export type ReportAt = (rule: RuleId, node: Placed, message: string, details?: Details) => void;

export function partScope(part: Part, index: number, target: Target | null, reportInFile: Report): Scope {
  const text = toText(part.content);
  const fileLine = (line: number): number => lineInFile(part.origin, line);
  const isEncoded = part.origin.contentLine === null;
  // The file's own comments are read elsewhere; these are the ones that encoding hides.
  const isSilenced = readSilences(isEncoded ? text : '');
  const report: Report = (rule, line, message, details) => {
    if (isSilenced(rule, line)) return;
    if (line === null) {
      reportInFile(rule, part.origin.container === 'file' ? null : part.origin.line, message, details);
    } else if (isEncoded) {
      reportInFile(rule, part.origin.line, `${message} (Line ${line} of the encoded part.)`, {
        severity: details?.severity,
      });
    } else reportInFile(rule, fileLine(line), message, moveEdit(details, fileLine));
  };
  return { index, part, type: part.type, text, target, isGuess: false, report, reportInFile, fileLine };
}

export function moveEdit(details: Details | undefined, move: (line: number) => number): Details {
  const edit = details?.edit;
  return edit?.line === undefined ? { ...details } : { ...details, edit: { ...edit, line: move(edit.line) } };
}

/** How a message reported in `from` names a line of `scope`. */
export function placeName(scope: Scope, line: number, from: Scope = scope): string {
  const { file } = scope.part.origin;
  return file === from.part.origin.file ? `line ${scope.fileLine(line)}` : `${file}:${scope.fileLine(line)}`;
}

export function isScriptType(type: string): boolean {
  return /^text\/x-shellscript(-per-(boot|instance|once))?$/.test(type);
}
