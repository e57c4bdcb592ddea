import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';

export const SEED_FOLDER = '/var/lib/cloud/seed/nocloud';
// It holds the guest's name, because a baked image still has its builder's.
const SEEDED_MARK = '/.firstboot-seeded';

// The seed goes into a container that already runs: `podman cp` into a stopped one takes 200 ms longer, and a
// bind mount does not reach a remote Podman. So the first process holds the boot back, and is given the name as $0.
export const BOOT_WHEN_SEEDED = `trap 'exec /sbin/init' USR1; until grep -qsxF "$0" ${SEEDED_MARK}; do sleep 1 & wait; done; exec /sbin/init`;
export const UNPACK_SEED = 'tar -xmf - -C / && kill -USR1 1';

export interface GuestFile {
  path: string;
  content: string | Uint8Array;
  mode: number;
}

/** The NoCloud seed as a tar stream, with the mark last. */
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
    { path: SEEDED_MARK, content: instanceId, mode: 0o644 },
  ];
  const archive = pack();
  for (const { path, content, mode } of files)
    archive.entry({ name: path.slice(1), mode }, Buffer.from(content));
  archive.finalize();
  return buffer(archive);
}
