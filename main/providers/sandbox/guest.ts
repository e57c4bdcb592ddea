// One container that boots like a cloud image.
import { FirstbootError } from '../../../app/errors.ts';
import { imageTag } from './images.ts';
import type { SandboxImage } from './images.ts';
import { podman, podmanHas, requireSuccess, tryPodman, ulimitFlags } from './podman.ts';
import { BOOT_WHEN_SEEDED, UNPACK_SEED, seedArchive } from './seed.ts';
import type { GuestFile } from './seed.ts';

export const RUN_LABEL = 'firstboot.run';
export const LOOPBACK = '127.0.0.1';

export interface GuestRequest {
  name: string;
  runId: string;
  image: SandboxImage;
  userData: Uint8Array;
  publicKey: string;
  offline: boolean;
  files?: GuestFile[];
}

export function createArguments({
  name,
  runId,
  image,
  offline,
}: Omit<GuestRequest, 'userData' | 'publicKey'>): string[] {
  return [
    'run',
    '--detach',
    `--name=${name}`,
    `--hostname=${name}`,
    `--label=${RUN_LABEL}=${runId}`,
    '--pull=never',
    '--tty',
    // The console log, which is read whole each time.
    '--log-driver=k8s-file',
    '--log-opt=max-size=16m',
    '--systemd=always',
    // A reboot ends the container, and looks no different from outside than a power-off.
    '--restart=always',
    // Podman would otherwise hand the guest the user's proxy settings, passwords included.
    '--http-proxy=false',
    offline ? '--network=none' : `--publish=${LOOPBACK}::22`,
    ...ulimitFlags(),
    imageTag(image),
    'sh',
    '-c',
    BOOT_WHEN_SEEDED,
    name,
  ];
}

export async function createGuest(request: GuestRequest): Promise<void> {
  const { name, userData, publicKey, files = [] } = request;
  const seed = await seedArchive(name, userData, publicKey, files);
  await podman(createArguments(request));
  await podman(['exec', '--interactive', name, 'sh', '-c', UNPACK_SEED], seed);
}

export async function removeGuest(name: string): Promise<void> {
  let complaint = '';
  // A guest that is rebooting can slip through one removal.
  for (let attempt = 0; attempt < 3; attempt += 1) {
    complaint = (await tryPodman(['rm', '--force', '--time=0', '--ignore', name])).stderr;
    if (!(await podmanHas('container', name))) return;
  }
  throw new FirstbootError('provider', 'destroy-failed', `Podman did not remove ${name}: ${complaint}`);
}

export async function readGuestConsole(name: string): Promise<Uint8Array> {
  const args = ['logs', name];
  return requireSuccess(args, await tryPodman(args));
}
