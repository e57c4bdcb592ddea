import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';

export const SEED_FOLDER = '/var/lib/cloud/seed/nocloud';

/** The NoCloud seed as a tar stream for `podman cp`, which unlike a bind mount also reaches a remote Podman. */
export function seedArchive(instanceId: string, userData: Uint8Array, publicKey: string): Promise<Buffer> {
  const metaData = { 'instance-id': instanceId, 'local-hostname': instanceId, 'public-keys': [publicKey] };
  const archive = pack();
  archive.entry({ name: 'meta-data', mode: 0o600 }, JSON.stringify(metaData));
  archive.entry({ name: 'user-data', mode: 0o600 }, Buffer.from(userData));
  archive.finalize();
  return buffer(archive);
}
