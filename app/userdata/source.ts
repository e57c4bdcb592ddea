/** One of the user's files, exactly as it was saved. */
export interface SourceFile {
  /** What findings and causes call it. */
  name: string;
  bytes: Uint8Array;
  /** A MIME type that overrides the one which its first line announces. */
  type?: string | undefined;
  /** How a cloud-config is merged into the ones before it: the value of a `Merge-Type` header. */
  merge?: string | undefined;
}
