import { formatPlace, plural } from '../contract/wording.ts';
import { FirstbootError, refused } from '../errors.ts';
import { attachmentsPart } from '../project/attachments.ts';
import type { Attachment } from '../project/attachments.ts';
import { describeUnfilled, fillVariables } from '../project/variables.ts';
import type { Variables } from '../project/variables.ts';
import type { TracePoint } from '../run/events.ts';
import { isBlank, sameBytes } from '../userdata/bytes.ts';
import { composeMultipart } from '../userdata/compose.ts';
import { isRuinedGzip, plain, plainOrGzip } from '../userdata/encodings.ts';
import type { Gzip, Plain } from '../userdata/encodings.ts';
import { isMangledAsMail } from '../userdata/formats.ts';
import { requireParts, requireSize } from '../userdata/limits.ts';
import { readTopLevelParts } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import type { SourceFile } from '../userdata/source.ts';
import { repair } from './repair.ts';
import type { Repaired } from './repair.ts';
import type { Step } from './steps.ts';

export interface UserData {
  files: SourceFile[];
  attachments?: Attachment[];
  variables?: Variables;
  secrets?: string[] | undefined;
}

export interface AssembleOptions {
  verbatim?: boolean | undefined;
  /** Record each command's line, exit status and duration. It has no effect with `verbatim`. */
  trace?: boolean | undefined;
}

/** Its bytes stay the user's own. Tracing is added as its parts are taken out to be sent. */
export interface AssembledFile extends SourceFile {
  tracePoints?: TracePoint[] | undefined;
}

/** The user-data as one document, before any provider has a say. */
export interface Assembly {
  /** The files after their repairs and with variables filled in, which is what lint and diagnosis read. */
  files: AssembledFile[];
  document: Plain | Gzip;
  steps: Step[];
  /** The same document as the user compressed it, to be sent untouched where gzip is carried. */
  ownGzip: { document: Plain | Gzip; steps: Step[] } | null;
  isVerbatim: boolean;
  /** The names of files that hold only white space. */
  blankFiles: string[];
}

export async function assemble(userData: UserData, options: AssembleOptions): Promise<Assembly> {
  const { files: sources, attachments = [], variables = {} } = userData;
  if (sources.length === 0) throw new FirstbootError('usage', 'no-files', 'There is no file to send.');
  requireSize(sizeOf([...sources, ...attachments]), 'The user-data');
  requireParts(sources.length, 'The user-data');
  const source: Step = {
    id: 'source',
    label: sources.length > 1 ? `Source (${sources.length} files)` : 'Source',
    bytes: sizeOf(sources),
  };
  if (options.verbatim) return verbatim(userData, source);

  const repaired = repairAll(sources);
  const steps = [source, ...repaired.flatMap((result) => result.steps)];
  let files: AssembledFile[] = repaired.map(({ file }) => fillOrRefuse(file, variables));
  const isFilled = files.some(
    (file, index) => !sameBytes(file.bytes, (repaired[index] as Repaired).file.bytes),
  );
  if (isFilled) steps.push({ id: 'variables', label: 'Fill in variables', bytes: sizeOf(files) });
  const blankFiles = files.filter(({ bytes }) => isBlank(bytes)).map(({ name }) => name);
  if (attachments.length > 0) {
    files.push(attachmentsPart(attachments));
    steps.push({
      id: 'attachments',
      label: `Attach ${plural(attachments.length, 'file')} with write_files`,
      bytes: sizeOf(files),
    });
  }
  requireSize(sizeOf(files), 'The user-data');

  if (options.trace) files = await withTracePoints(files, steps);
  const isTraced = files.some(({ tracePoints }) => tracePoints);

  const common = { files, steps, blankFiles, isVerbatim: false };
  const [first] = files as [SourceFile];
  if (files.length === 1 && !first.type && !first.merge && !isTraced && !isMangledAsMail(first.bytes)) {
    const own = isFilled ? null : repaired[0]?.ownGzip;
    const ownGzip = own ? { document: plainOrGzip(own.bytes), steps: [source, ...own.steps] } : null;
    return { ...common, document: plain(first.bytes), ownGzip };
  }
  const parts = await topLevelParts(files);
  const document = composeMultipart(parts);
  steps.push({
    id: 'multipart',
    label: `Combine ${plural(parts.length, 'part')} as MIME multipart`,
    bytes: document.bytes.length,
  });
  return { ...common, document, ownGzip: null };
}

async function withTracePoints(files: SourceFile[], steps: Step[]): Promise<AssembledFile[]> {
  const { traceParts } = await import('../trace/trace-parts.ts');
  const { parts, points, untraced } = traceParts(await topLevelParts(files));
  const rest = untraced > 0 ? `, and leave ${plural(untraced, 'script')} untraced` : '';
  const bytes = points.length > 0 ? sizeOf(parts.map(({ content }) => ({ bytes: content }))) : sizeOf(files);
  steps.push({ id: 'trace', label: `Trace ${plural(points.length, 'command')}${rest}`, bytes });
  if (points.length === 0) return files;
  return files.map((file) => ({
    ...file,
    tracePoints: points.flatMap(({ file: name, ...point }) => (name === file.name ? point : [])),
  }));
}

function sizeOf(files: readonly { bytes: Uint8Array }[]): number {
  return files.reduce((sum, { bytes }) => sum + bytes.length, 0);
}

function repairAll(sources: readonly SourceFile[]): Repaired[] {
  let unpackedSize = 0;
  return sources.map((file) => {
    const result = repair(file, sources.length > 1);
    requireSize((unpackedSize += result.file.bytes.length), 'The user-data, once unpacked,');
    if (isRuinedGzip(result.file.bytes)) {
      throw refused(
        'gzip-ruined',
        `${file.name} is gzip that went through a UTF-8 string. Its content cannot be recovered; start from the original.`,
      );
    }
    return result;
  });
}

function fillOrRefuse(file: SourceFile, variables: Variables): SourceFile {
  const filled = fillVariables(file, variables);
  const [unfilled] = filled.unfilled;
  if (unfilled) throw refused('unset-variable', `${formatPlace(unfilled)}: ${describeUnfilled(unfilled)}`);
  return filled.file;
}

function verbatim({ files, attachments = [] }: UserData, source: Step): Assembly {
  const [file] = files;
  if (!file || files.length > 1 || attachments.length > 0) {
    throw new FirstbootError(
      'usage',
      'verbatim-needs-one-file',
      'Exact bytes can be sent for one file only.',
    );
  }
  const { name, bytes } = file;
  return {
    files: [{ name, bytes }],
    document: plainOrGzip(bytes),
    steps: [source],
    ownGzip: null,
    isVerbatim: true,
    blankFiles: [],
  };
}

export async function topLevelParts(files: readonly AssembledFile[]): Promise<Part[]> {
  const parts: Part[] = [];
  for (const file of files) {
    parts.push(...(await readTopLevelParts(file)));
    requireParts(parts.length, 'The user-data');
  }
  if (!files.some(({ tracePoints }) => tracePoints)) return parts;
  // Loaded on demand, because it brings the shell and YAML parsers with it.
  return (await import('../trace/trace-parts.ts')).traceParts(parts).parts;
}
