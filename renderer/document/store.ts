import { create } from 'zustand';
import { settingsSchema } from '../../app/contract/documents.ts';
import type { Document, Location, Settings } from '../../app/contract/documents.ts';
import type { Project } from '../../app/contract/project.ts';

export type PartFile = Project['files'][number];

/** The bytes are the truth. The editor shows them as text, and replaces them only when the user types. */
export interface Part extends PartFile {
  key: number;
}

interface DocumentState extends Omit<Project, 'files'> {
  parts: Part[];
  location: Location | null;
  isDirty: boolean;
  /** A file of it has gone from the disk. */
  isOnlyCopy: boolean;
  isSaving: boolean;
  activeKey: number;
  /** A new object each time that a line is asked for. */
  reveal: { line: number } | null;
}

type Content = Pick<DocumentState, 'parts' | 'attachments' | 'variables' | 'secrets' | 'checks'>;

let nextKey = 1;

export const useDocument = create<DocumentState>(() => ({
  parts: [],
  attachments: [],
  variables: {},
  checks: [],
  location: null,
  isDirty: false,
  isOnlyCopy: false,
  isSaving: false,
  activeKey: 0,
  reveal: null,
}));

export const useSettings = create<Settings>(() => settingsSchema.parse({}));

export function showDocument({ project: { files, ...rest }, location }: Document, isDirty = false): void {
  const parts = files.map((file) => ({ ...file, key: nextKey++ }));
  useDocument.setState({
    secrets: undefined,
    ...rest,
    parts,
    location,
    isDirty,
    isOnlyCopy: false,
    activeKey: parts[0]?.key ?? 0,
    reveal: null,
  });
}

/** A part that keeps its key keeps its cursor and its undo history. */
export function reloadDocument(
  { project: { files, ...rest }, location }: Document,
  keepsKeys: boolean,
): void {
  const before = useDocument.getState();
  const keyOf = (name: string): number | undefined => before.parts.find((part) => part.name === name)?.key;
  const parts = files.map((file, index) => {
    const isFirstOfName = files.findIndex(({ name }) => name === file.name) === index;
    return { ...file, key: (keepsKeys && isFirstOfName && keyOf(file.name)) || nextKey++ };
  });
  useDocument.setState({
    // A bare file has no variables or checks to put in place of the window's.
    ...(location?.kind === 'project' ? { secrets: undefined, ...rest } : { attachments: [] }),
    parts,
    location,
    isDirty: false,
    isOnlyCopy: false,
    activeKey: (parts.find(({ name }) => name === activePart(before)?.name) ?? parts[0])?.key ?? 0,
  });
}

export function hasUnsavedWork({ isDirty, isOnlyCopy }: DocumentState): boolean {
  return isDirty || isOnlyCopy;
}

export function documentName({ location, parts }: DocumentState): string {
  return location ? baseName(location.path) : (parts[0]?.name ?? '');
}

export function baseName(path: string): string {
  return path.replace(/^.*[\\/]/, '');
}

export function looseFiles(files: PartFile[], checks: string[] = []): Document {
  const named: PartFile[] = [];
  for (const { name, bytes, type, merge } of files)
    named.push({ name: freeName(name, named), bytes, type, merge });
  return { project: { files: named, attachments: [], variables: {}, checks }, location: null };
}

export function currentProject(): Project {
  const { parts, attachments, variables, secrets, checks } = useDocument.getState();
  return {
    files: parts.map(({ key: _key, ...file }) => file),
    attachments,
    variables,
    secrets,
    checks: checks.filter((command) => command.trim() !== ''),
  };
}

export function activePart({ parts, activeKey }: DocumentState): Part | undefined {
  return parts.find(({ key }) => key === activeKey);
}

export function change(content: Partial<Content>): void {
  useDocument.setState({ ...content, isDirty: true });
}

export function changePart(key: number, fields: Partial<PartFile>): void {
  change({
    parts: useDocument.getState().parts.map((part) => (part.key === key ? { ...part, ...fields } : part)),
  });
}

/** Puts the files in place of the part `replacing`, or else at the end. */
export function addParts(files: PartFile[], replacing?: number): void {
  const { parts, attachments } = useDocument.getState();
  const kept = parts.filter(({ key }) => key !== replacing);
  const added: Part[] = [];
  for (const file of files)
    added.push({ ...file, name: freeName(file.name, [...kept, ...attachments, ...added]), key: nextKey++ });
  const index = parts.findIndex(({ key }) => key === replacing);
  const all = kept.toSpliced(index === -1 ? kept.length : index, 0, ...added);
  useDocument.setState({
    parts: all,
    isDirty: true,
    activeKey: (added[0] ?? all[Math.max(0, index - 1)])?.key ?? 0,
  });
}

export function removePart(key: number): void {
  addParts([], key);
}

/** Findings and causes find their part by name, so no two may share one. */
export function freeName(path: string, others: { name: string }[]): string {
  const wanted = baseName(path);
  for (let number = 1; ; number += 1) {
    const name = number === 1 ? wanted : wanted.replace(/^[^.]*/, (stem) => `${stem}-${number}`);
    if (!others.some((other) => other.name === name)) return name;
  }
}

export function revealLine(name: string, line: number | null): void {
  const part = useDocument.getState().parts.find((candidate) => candidate.name === name);
  if (part) useDocument.setState({ activeKey: part.key, reveal: { line: line ?? 1 } });
}
