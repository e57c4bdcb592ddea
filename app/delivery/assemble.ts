import { FirstbootError, refused } from '../errors.ts';
import { isBlank } from '../userdata/bytes.ts';
import { composeMultipart } from '../userdata/compose.ts';
import { isRuinedGzip, plain, plainOrGzip } from '../userdata/encodings.ts';
import type { Gzip, Plain } from '../userdata/encodings.ts';
import { requireParts, requireSize } from '../userdata/limits.ts';
import { readTopLevelParts } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import type { SourceFile } from '../userdata/source.ts';
import { repair } from './repair.ts';
import type { Step } from './steps.ts';

export interface UserData {
  files: SourceFile[];
}

/** The user-data as one document, before any provider has a say. */
export interface Assembly {
  /** The files after their repairs, which is what lint and diagnosis read. */
  files: SourceFile[];
  document: Plain | Gzip;
  steps: Step[];
  /** The same document as the user compressed it, to be sent untouched where gzip is carried. */
  ownGzip: { document: Plain | Gzip; steps: Step[] } | null;
  isVerbatim: boolean;
  /** The names of files that hold only white space. */
  blankFiles: string[];
}

export async function assemble(
  userData: UserData,
  options: { verbatim?: boolean | undefined },
): Promise<Assembly> {
  const { files: sources } = userData;
  const size = sources.reduce((sum, { bytes }) => sum + bytes.length, 0);
  requireSize(size, 'The user-data');
  requireParts(sources.length, 'The user-data');
  const source: Step = {
    id: 'source',
    label: sources.length > 1 ? `Source (${sources.length} files)` : 'Source',
    bytes: size,
  };
  if (options.verbatim) return verbatim(userData, source);

  let unpackedSize = 0;
  const repaired = sources.map((file) => {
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
  const files = repaired.map(({ file }) => file);
  const steps = [source, ...repaired.flatMap((result) => result.steps)];
  const common = {
    files,
    isVerbatim: false,
    blankFiles: files.filter(({ bytes }) => isBlank(bytes)).map(({ name }) => name),
  };

  const [first] = repaired;
  if (!first) throw new FirstbootError('usage', 'no-files', 'There is no file to send.');
  if (repaired.length === 1 && !first.file.type && !first.file.merge) {
    const ownGzip = first.ownGzip && {
      document: plainOrGzip(first.ownGzip.bytes),
      steps: [source, ...first.ownGzip.steps],
    };
    return { ...common, document: plain(first.file.bytes), steps, ownGzip };
  }

  const parts = await topLevelParts(files);
  const document = composeMultipart(parts);
  steps.push({
    id: 'multipart',
    label: `Combine ${parts.length} ${parts.length === 1 ? 'part' : 'parts'} as MIME multipart`,
    bytes: document.bytes.length,
  });
  return { ...common, document, steps, ownGzip: null };
}

function verbatim({ files }: UserData, source: Step): Assembly {
  const [file] = files;
  if (!file || files.length > 1) {
    throw new FirstbootError(
      'usage',
      'verbatim-needs-one-file',
      'Exact bytes can be sent for one file only.',
    );
  }
  return {
    files,
    document: plainOrGzip(file.bytes),
    steps: [source],
    ownGzip: null,
    isVerbatim: true,
    blankFiles: [],
  };
}

export async function topLevelParts(files: readonly SourceFile[]): Promise<Part[]> {
  const parts: Part[] = [];
  for (const file of files) {
    parts.push(...(await readTopLevelParts(file)));
    requireParts(parts.length, 'The user-data');
  }
  return parts;
}
