import type { Severity } from '../finding.ts';
import type { LintOptions } from '../lint.ts';
import type { RuleId } from '../rules.ts';

/** A fault, and the nearest input that is free of it. */
export interface Case {
  rule: RuleId;
  severity: Severity;
  fault: string | Uint8Array;
  neighbour: string | Uint8Array;
  line: number | null;
  /** The fix turns the fault into its neighbour. Otherwise none may be offered. */
  hasFix: boolean;
  options: LintOptions;
}

const DIFFERENCE = /⟦([^│]*)│([^⟧]*)⟧/g;

/**
 * One text holds both inputs, with `⟦fault│neighbour⟧` where they differ.
 * The finding is on the line with `»`, or else on that of the first difference.
 */
export function flagged(rule: RuleId, severity: Severity, text: string, options: LintOptions = {}): Case {
  const side = (which: string): string => text.replace(DIFFERENCE, which).replace('»', '');
  const before = text.includes('»') ? text.replace(DIFFERENCE, '$1').split('»', 1) : text.split('⟦', 1);
  const line = before.join('').split('\n').length;
  return { rule, severity, fault: side('$1'), neighbour: side('$2'), line, hasFix: false, options };
}

export function fixed(...args: Parameters<typeof flagged>): Case {
  return { ...flagged(...args), hasFix: true };
}

export function wholeFile(rule: RuleId, fault: Case['fault'], neighbour: Case['neighbour']): Case {
  return { rule, severity: 'error', fault, neighbour, line: null, hasFix: false, options: {} };
}

export function config(body: string): string {
  return `#cloud-config\n${body}\n`;
}

export function runcmd(...items: string[]): string {
  return config(`runcmd:\n  - ${items.join('\n  - ')}`);
}

export function user(settings: string): string {
  return config(`users:\n  - default\n  - name: ada\n    ${settings}`);
}

export function file(entry: string, rest = ''): string {
  return config(`write_files:\n  - ${entry.replaceAll('\n', '\n    ')}\n${rest}`);
}

export function bash(body: string): string {
  return `#!/bin/bash\n${body}\n`;
}

export function jinja(body: string): string {
  return `## template: jinja\n${config(body)}`;
}

export function mime(...parts: string[]): string {
  const head = 'Content-Type: multipart/mixed; boundary="b"\nMIME-Version: 1.0\n\n';
  return `${head}${parts.map((part) => `--b\nContent-Type: ${part}\n`).join('')}--b--\n`;
}
