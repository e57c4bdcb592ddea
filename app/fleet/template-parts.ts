// A template's user-data as files, so that neither gzip nor a MIME boundary counts as a difference.
import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch } from 'diff';
import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import { formatBytes } from '../contract/wording.ts';
import type { Carried } from '../run/events.ts';
import { sha256, toText } from '../userdata/bytes.ts';
import { decode, toEditableFiles } from '../userdata/decode.ts';
import type { SourceFile } from '../userdata/source.ts';

type CarriedBytes = Partial<Record<Carried, Uint8Array>>;

// A diff's cost grows with the square of the difference.
const MOST_CHANGED_LINES = 5000;

export async function filesIn(carried: CarriedBytes): Promise<{ files: SourceFile[]; problems: string[] }> {
  const [bytes, script] = [carried['user-data'], carried['startup-script']];
  const decoded = bytes?.length ? await decode({ name: 'user-data', bytes }) : null;
  // The API's own layer is off by now, so one more would reach the guest.
  const isStillEncoded = decoded?.layers[0]?.kind === 'base64';
  return {
    files: [
      ...(decoded ? toEditableFiles(decoded) : []),
      ...(script?.length ? [{ name: 'startup-script', bytes: script, type: STARTUP_SCRIPT_TYPE }] : []),
    ],
    problems: [
      ...(isStillEncoded
        ? ['It is base64 once more than the API needs, so most guests will ignore it.']
        : []),
      ...(decoded?.problems.map(({ message }) => message) ?? []),
    ],
  };
}

/** Part by part, in order. Empty if a guest would be given the same. */
export async function diffCarried(template: CarriedBytes, project: CarriedBytes): Promise<string> {
  const [before, after] = await Promise.all([filesIn(template), filesIn(project)]);
  const isScript = ({ type }: SourceFile): boolean => type === STARTUP_SCRIPT_TYPE;
  const [old, fresh] = [before, after].map(({ files }) => files.filter((file) => !isScript(file)));
  const pairs = Array.from({ length: Math.max(old?.length ?? 0, fresh?.length ?? 0) }, (_, index) => [
    old?.[index],
    fresh?.[index],
  ]);
  const patches = [...pairs, [before.files.find(isScript), after.files.find(isScript)]].map(([left, right]) =>
    diffFiles(left, right),
  );
  return [...before.problems.map((problem) => `# The template: ${problem}\n`), ...patches].join('');
}

function diffFiles(left: SourceFile | undefined, right: SourceFile | undefined): string {
  const [before, after] = [textOf(left), textOf(right)];
  if (before === after) return '';
  const names = [
    left ? `template/${left.name}` : '/dev/null',
    right ? `project/${right.name}` : '/dev/null',
  ] as const;
  const patch = createTwoFilesPatch(...names, before, after, undefined, undefined, {
    maxEditLength: MOST_CHANGED_LINES,
  });
  return (
    patch?.replace(/^=+\n/, '') ??
    `--- ${names[0]}\n+++ ${names[1]}\nThey differ in more than ${MOST_CHANGED_LINES} lines.\n`
  );
}

/** A part's type and merge rule change what it does, so they are compared too. */
function textOf(file: SourceFile | undefined): string {
  if (!file) return '';
  const { bytes, type, merge } = file;
  const headers = [
    type && type !== STARTUP_SCRIPT_TYPE ? `Content-Type: ${type}\n` : '',
    merge ? `Merge-Type: ${merge}\n` : '',
  ];
  return (
    headers.join('') +
    (isUtf8(bytes) ? toText(bytes) : `Binary, ${formatBytes(bytes.length)}, SHA-256 ${sha256(bytes)}\n`)
  );
}
