import type { Cause } from '../../app/run/events.ts';
import { api } from '../connection/api.ts';
import { looseFiles, revealLine, useDocument } from '../document/store.ts';
import type { Part } from '../document/store.ts';
import { linesOf } from '../document/text.ts';
import { replaceDocument } from '../files/open.tsx';
import { useRuns } from './store.ts';
import type { RunSource } from './store.ts';

/** A place in the files as they were launched. */
type Place = Pick<Cause, 'file' | 'line'>;

export interface PlacedCause {
  cause: Cause;
  part: Part;
  line: number;
}

/** The causes of the selected run whose lines are in the editor, wherever edits have since moved them. */
export function causesInEditor(): PlacedCause[] {
  return (useRuns.getState().run?.outcome?.causes ?? []).flatMap((cause) => {
    const found = locate(cause);
    return found ? { cause, ...found } : [];
  });
}

function sourceOf({ file }: Place): RunSource | undefined {
  return useRuns.getState().sources.find(({ name }) => name === file);
}

function partOf(source: RunSource): Part | undefined {
  const { parts } = useDocument.getState();
  return (
    parts.find(({ key }) => key === source.key) ??
    parts.find(({ name }) => `/${source.name}`.replaceAll('\\', '/').endsWith(`/${name}`))
  );
}

function locate(cause: Place): { part: Part; line: number } | null {
  const source = sourceOf(cause);
  const part = source && partOf(source);
  if (!source || !part || cause.line === null) return null;
  const index = source.lineMap?.indexOf(cause.line) ?? cause.line - 1;
  const text = linesOf(source.bytes)[index];
  const [nearest] = linesOf(part.bytes)
    .flatMap((line, at) => (line === text ? at : []))
    .toSorted((left, right) => Math.abs(left - index) - Math.abs(right - index));
  return nearest === undefined ? null : { part, line: nearest + 1 };
}

/** Opens the run's user-data first if the editor holds something else. Null if the user declines that. */
export async function goToCause(cause: Place): Promise<{ name: string; line: number } | null> {
  const source = sourceOf(cause) ?? useRuns.getState().sources[0];
  if (!source) return null;
  const isInEditor = locate(cause) !== null || partOf(source)?.key === (source.key ?? -1);
  if (!isInEditor && !(await replaceDocument(looseFiles(useRuns.getState().sources)))) return null;
  const found = { name: partOf(source)?.name ?? '', line: locate(cause)?.line ?? cause.line ?? 1 };
  revealLine(found.name, found.line);
  return found;
}

export async function openUserData(id: string, held: boolean): Promise<void> {
  const files = await api.runs.files({ id, held });
  if (files.length > 0) await replaceDocument(looseFiles(files));
}
