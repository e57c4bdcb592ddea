import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';

export const SEED_FOLDER = '/var/lib/cloud/seed/nocloud';

export interface GuestFile {
  path: string;
  content: string | Uint8Array;
  mode: number;
}

/** The NoCloud seed as a tar stream for `podman cp`, which unlike a bind mount also reaches a remote Podman. */
export function seedArchive(
  instanceId: string,
  userData: Uint8Array,
  publicKey: string,
  others: GuestFile[],
): Promise<Buffer> {
  const metaData = { 'instance-id': instanceId, 'local-hostname': instanceId, 'public-keys': [publicKey] };
  const files: GuestFile[] = [
    { path: `${SEED_FOLDER}/meta-data`, content: JSON.stringify(metaData), mode: 0o600 },
    { path: `${SEED_FOLDER}/user-data`, content: userData, mode: 0o600 },
    ...others,
  ];
  const archive = pack();
  for (const { path, content, mode } of files)
    archive.entry({ name: path.slice(1), mode }, Buffer.from(content));
  archive.finalize();
  return buffer(archive);
}
