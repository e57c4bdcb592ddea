import type { Encoded } from '../../app/delivery/encode.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Sources } from '../../app/run/events.ts';
import { fromStoredBytes, fromStoredFile, toStoredBytes, toStoredFile } from '../../app/run/stored-files.ts';
import { gunzip, isGzip } from '../../app/userdata/encodings.ts';
import type { SourceFile } from '../../app/userdata/source.ts';
import type { Recording } from '../store/recording.ts';

/** The files that causes point into: the user's own, or else the copy that the guest holds. Gzip is unpacked. */
export function filesOfRun({ start, heldData }: Recording): SourceFile[] {
  const held = heldData ? [{ name: 'user-data', bytes: fromStoredBytes(heldData) }] : [];
  return (start.files.length > 0 ? start.files.map(fromStoredFile) : held).map(unpacked);
}

export function sourcesOf({ files, payload, hasUserData, secrets }: Encoded): Sources {
  return { files: files.map(toStoredFile), payload: hasUserData ? toStoredBytes(payload) : null, secrets };
}

export function unpacked(file: SourceFile): SourceFile {
  try {
    return isGzip(file.bytes) ? { ...file, bytes: gunzip(file.bytes, file.name) } : file;
  } catch (error) {
    // cloud-init too keeps the bytes as they are when it cannot unpack them.
    if (error instanceof FirstbootError) return file;
    throw error;
  }
}
