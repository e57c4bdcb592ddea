import { Document, Scalar, visit } from 'yaml';
import { toText } from '../userdata/bytes.ts';
import { typeFromHeader } from '../userdata/formats.ts';
import { lineInFile } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import { applyJsonPatch } from './json-patch.ts';
import { emptyConfig, mergeDocument } from './merge-documents.ts';
import { MergeError } from './mergers.ts';
import { toPlain } from './yaml-nodes.ts';
import type { Placed } from './yaml-nodes.ts';
import { readYaml } from './yaml-reader.ts';

/** The value at `file` and `line` is lost to the one at `byFile` and `byLine`, which can be the earlier one. */
export interface Overwritten {
  key: string;
  file: string;
  line: number;
  byFile: string;
  byLine: number;
}

export interface MergedCloudConfig {
  /** Dates stay text, and `!!binary` values are bytes. */
  value: Record<string, unknown>;
  /** Empty if there is no cloud-config. */
  yaml: string;
  overwritten: Overwritten[];
  notes: string[];
}

/** What cloud-init writes to the guest's `cloud-config.txt`, as far as it can be known before boot. */
export function mergeCloudConfigs(parts: readonly Part[]): MergedCloudConfig {
  let root = emptyConfig();
  const overwritten: Overwritten[] = [];
  const notes: string[] = [];
  const locate = ({ part, line }: Placed): [file: string, line: number] => {
    const origin = parts[part]?.origin;
    return origin ? [origin.file, lineInFile(origin, line)] : ['', line];
  };

  const mergeConfig = ({ content, headers, origin }: Part, index: number): void => {
    const { root: config, error } = readYaml(toText(content), origin.file, index);
    if (error) throw new MergeError(`its YAML is invalid on line ${lineInFile(origin, error.line)}`);
    if (config?.kind !== 'map') throw new MergeError('it holds no keys');
    const step = mergeDocument(root, config, headers);
    if (step.failure !== null) throw new MergeError(step.failure);
    root = step.root;
    for (const { key, lost, by } of step.losses) {
      const [[file, line], [byFile, byLine]] = [locate(lost), locate(by)];
      overwritten.push({ key, file, line, byFile, byLine });
    }
  };

  parts.forEach((part, index) => {
    const { type, content, origin } = part;
    const name = origin.container === 'file' ? origin.file : `The part at ${origin.file}:${origin.line}`;
    try {
      if (type === 'text/cloud-config') mergeConfig(part, index);
      else if (type === 'text/cloud-config-jsonp') root = applyJsonPatch(root, toText(content), name, index);
      else if (type.startsWith('text/x-include')) {
        notes.push(`${name} includes URLs. What they hold is fetched and merged on boot.`);
      } else if (type === 'text/jinja2' && mayRenderToConfig(content)) {
        notes.push(`${name} is a Jinja template. It is rendered and merged on boot.`);
      }
    } catch (error) {
      if (!(error instanceof MergeError)) throw error;
      notes.push(`${name} is left out: ${error.message}.`);
    }
  });

  const value = toPlain(root) as Record<string, unknown>;
  return {
    value,
    yaml: root.entries.size === 0 ? '' : `#cloud-config\n${toYaml(value)}`,
    overwritten,
    notes,
  };
}

function toYaml(value: unknown): string {
  const yaml = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  visit(yaml, {
    // The library leaves these bare, and PyYAML would reject them.
    Scalar: (_, node) => {
      if (typeof node.value === 'string' && /^(=|<<)$|^[^\n\t]*\t[^\n]*$/.test(node.value))
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return yaml.toString({ lineWidth: 0 });
}

function mayRenderToConfig(template: Uint8Array): boolean {
  const type = typeFromHeader(template.subarray(template.indexOf(10) + 1));
  return type === null || type.startsWith('text/cloud-config');
}
