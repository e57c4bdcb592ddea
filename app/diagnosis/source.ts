import { emptyConfig, mergeDocument } from '../cloud-config/merge-documents.ts';
import { entryOf, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import type { Placed, YamlMap } from '../cloud-config/yaml-nodes.ts';
import { readYaml } from '../cloud-config/yaml-reader.ts';
import type { YamlDocument } from '../cloud-config/yaml-reader.ts';
import { FirstbootError } from '../errors.ts';
import { isBlank, toBytes, toText } from '../userdata/bytes.ts';
import { typeFromHeader } from '../userdata/formats.ts';
import { guestName, lineInFile, readParts } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import type { SourceFile } from '../userdata/source.ts';
import { NOWHERE } from './observation.ts';
import type { Place } from './observation.ts';
import { TEMPLATE_VALUE, findScripts } from './scripts.ts';
import type { Command, Script } from './scripts.ts';

export interface SourcePart {
  part: Part;
  /** What cloud-init calls it. */
  name: string;
  /** For a template, the type of what it renders to. */
  type: string;
  /** A template's tags are blanked out, and every line stays where it was. */
  text: string;
  isTemplate: boolean;
  yaml: YamlDocument | null;
  /** Null stands for the part as a whole. */
  placeOf(line: number | null): Place;
}

// Eight times what the most generous provider takes.
const PARSING_BUDGET = 2 * 1024 * 1024;
// These bring in content that cannot be seen from here.
const OPAQUE_TYPES = /include|part-handler|jsonp/;

/** The user-data, opened so that what the logs say can be traced back to a line of it. */
export class Source {
  readonly parts: SourcePart[];
  /** Every cloud-config, merged. */
  readonly config: YamlMap;
  readonly scripts: Script[];
  readonly commands: Command[];
  /** Whatever is not found here cannot have come from the user. */
  readonly isComplete: boolean;
  readonly isBlank: boolean;
  readonly firstFile: string | null;
  private readonly files: readonly SourceFile[];

  static async read(files: readonly SourceFile[]): Promise<Source> {
    const opened = await Promise.all(files.map((file) => readParts(file).catch(ifRefused(null))));
    return new Source(
      files,
      opened.flatMap((parts) => parts ?? []),
      !opened.includes(null),
    );
  }

  constructor(files: readonly SourceFile[], parts: readonly Part[], hasEveryPart: boolean) {
    this.files = files;
    let budget = PARSING_BUDGET;
    this.parts = parts.map((part, index) => openPart(part, index, (budget -= part.content.length) >= 0));
    this.config = this.parts.reduce(
      (merged, { yaml, part }) =>
        yaml?.root?.kind === 'map' ? mergeDocument(merged, yaml.root, part.headers).root : merged,
      emptyConfig(),
    );
    this.scripts = findScripts(this.parts, this.config);
    this.commands = this.scripts.flatMap(({ commands }) => commands);
    this.isBlank = files.length > 0 && files.every(({ bytes }) => isBlank(bytes));
    this.firstFile = files[0]?.name ?? null;
    const isOpaque = ({ type, isTemplate, yaml }: SourcePart): boolean =>
      OPAQUE_TYPES.test(type) || (isTemplate && Boolean(yaml?.error));
    const isAllRead = hasEveryPart && budget >= 0 && !this.scripts.some(({ isUnread }) => isUnread);
    this.isComplete = files.length > 0 && isAllRead && !this.parts.some(isOpaque);
  }

  placeOfNode(node: Placed | undefined): Place {
    return (node && this.parts[node.part]?.placeOf(node.line)) ?? NOWHERE;
  }

  /** The first of these top-level keys that is there. */
  placeOfKeys(keys: readonly string[]): Place {
    return this.placeOfNode(keys.map((key) => entryOf(this.config, key)?.key).find(Boolean));
  }

  /** The first line that matches, in any part. */
  placeOfText(matches: (line: string) => boolean): Place {
    for (const part of this.parts) {
      const index = toText(part.part.content).split('\n').findIndex(matches);
      if (index !== -1) return part.placeOf(index + 1);
    }
    return NOWHERE;
  }

  partNamed(name: string | null | undefined): SourcePart | undefined {
    return this.parts.find((part) => part.name === name);
  }

  linesOf(name: string): string[] {
    const file = this.files.find((other) => other.name === name);
    return file ? toText(file.bytes).split('\n') : [];
  }

  /** The script that runs under this path in the guest. */
  scriptAt(path: string): Script | undefined {
    return this.scripts.findLast((script) => script.runsAs(path));
  }

  /** The `users` key, if it leaves the image's default user out. */
  usersWithoutDefault(): Place | null {
    const users = entryOf(this.config, 'users');
    if (!users || entryOf(this.config, 'user') || entryOf(users.value, 'default')) return null;
    const names = [users.value, ...itemsOf(users.value)].flatMap((node) => stringOf(node)?.split(',') ?? []);
    return names.some((name) => name.trim() === 'default') ? null : this.placeOfNode(users.key);
  }
}

function openPart(part: Part, index: number, isWithinBudget: boolean): SourcePart {
  const isTemplate = part.type === 'text/jinja2';
  // cloud-init gives scripts Unix line ends, and YAML does the same for itself.
  const written = isWithinBudget ? toText(part.content).replaceAll('\r\n', '\n') : '';
  const text = isTemplate ? withoutTags(written) : written;
  const type = isTemplate ? (typeFromHeader(toBytes(text)) ?? part.type) : part.type;
  const { origin } = part;
  let yaml: YamlDocument | null = null;
  try {
    if (type === 'text/cloud-config' && isWithinBudget) yaml = readYaml(text, origin.file, index);
  } catch (error) {
    ifRefused(null)(error);
  }
  const placeOf = (line: number | null): Place => ({
    file: origin.file,
    line: line === null ? origin.line : lineInFile(origin, line),
  });
  return { part, name: guestName(part, index), type, text, isTemplate, yaml, placeOf };
}

/** Both sides of an `if` stay. */
function withoutTags(template: string): string {
  const lineEnds = (tag: string): string => tag.replace(/[^\n]/g, '');
  return template
    .replace(/^\s*## *template:.*/i, lineEnds)
    .replace(/\{%[^]{0,2000}?%\}|\{#[^]{0,2000}?#\}/g, lineEnds)
    .replace(/\{\{[^]{0,2000}?\}\}/g, (tag) => `${TEMPLATE_VALUE}${lineEnds(tag)}`);
}

/** User-data that is damaged or past the limits still gets its verdict, only without lines. */
function ifRefused<Value>(fallback: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof FirstbootError) return fallback;
    throw error;
  };
}
