import type { Edit } from './edits.ts';
import type { Finding, Fix, Severity } from './finding.ts';
import { RULES } from './rules.ts';
import type { RuleId } from './rules.ts';
import { readSilences } from './silence.ts';
import type { IsSilenced } from './silence.ts';

export interface Details {
  severity?: Severity | undefined;
  edit?: Edit | undefined;
}

export type Report = (rule: RuleId, line: number | null, message: string, details?: Details) => void;

/** For each rule, severity and file, so that a flood of warnings cannot hide an error. */
export const MAX_FINDINGS_PER_RULE = 25;

/** Collects the findings of one file. */
export class FileReport {
  readonly name: string;
  private readonly findings = new Map<string, Finding>();
  private readonly counts = new Map<string, number>();
  private readonly text: string;
  private readonly isEditable: boolean;
  private readonly isSilenced: IsSilenced;
  private lines: string[] | undefined;

  /** A file is not editable if `text` had to be decoded from it. */
  constructor(name: string, text: string, isEditable: boolean) {
    this.name = name;
    this.text = text;
    this.isEditable = isEditable;
    this.isSilenced = readSilences(text);
  }

  readonly report: Report = (rule, line, message, { severity = RULES[rule][0], edit } = {}) => {
    const count = this.counts.get(rule + severity) ?? 0;
    const identity = `${rule}:${line}:${message}`;
    if (count >= MAX_FINDINGS_PER_RULE || this.findings.has(identity) || this.isSilenced(rule, line)) return;
    this.counts.set(rule + severity, count + 1);
    const fix = edit && this.toFix(edit, edit.line ?? line ?? 1);
    this.findings.set(identity, { file: this.name, line, severity, rule, message, ...(fix && { fix }) });
  };

  sorted(): Finding[] {
    return [...this.findings.values()].toSorted((left, right) => (left.line ?? 0) - (right.line ?? 0));
  }

  private toFix({ title, rewrite, dropsLines = 0 }: Edit, line: number): Fix | undefined {
    if (!this.isEditable) return undefined;
    this.lines ??= this.text.split(/\r?\n/);
    const before = this.lines.slice(line - 1, line + dropsLines);
    const last = before.at(-1);
    const after = last === undefined ? null : rewrite(last);
    return after ? { title, line, before, after } : undefined;
  }
}
