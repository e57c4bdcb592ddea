/** One of the user's files, exactly as it was saved. */
export interface SourceFile {
  /** What findings and causes call it. */
  name: string;
  bytes: Uint8Array;
  /** A MIME type that overrides the one which its first line announces. */
  type?: string | undefined;
  /** How a cloud-config is merged into the ones before it: the value of a `Merge-Type` header. */
  merge?: string | undefined;
  /** For each line, the line of the saved file that it came from. Only where filling in values moved lines. */
  lineMap?: number[] | undefined;
}

/** Turns a place in the files as they were sent into a place in the files as they were saved. */
export function inSavedFile<Place extends { file: string | null; line: number | null }>(
  place: Place,
  files: readonly SourceFile[],
): Place {
  const lineMap = files.find(({ name }) => name === place.file)?.lineMap;
  return place.line === null || !lineMap ? place : { ...place, line: lineMap[place.line - 1] ?? place.line };
}
