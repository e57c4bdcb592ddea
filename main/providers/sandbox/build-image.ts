import { existsSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { FirstbootError, messageOf } from '../../../app/errors.ts';
import containerfile from '../../../assets/sandbox/Containerfile?raw';
import { waitForLock } from '../../store/lock.ts';
import { GUEST_PACKAGES, PREPARE_SCRIPT, imageTag } from './images.ts';
import type { SandboxImage } from './images.ts';
import { globalFlags, podmanHas, ulimitFlags } from './podman.ts';

const LAST_LINES_KEPT = 8;
// mmdebstrap has mounts to undo when it is interrupted.
const CLEAN_UP_MS = 60_000;

interface Build {
  image: SandboxImage;
  folder: string;
  onProgress: (message: string) => void;
  signal: AbortSignal;
}

export function canBootstrap(image: SandboxImage): boolean {
  return (
    which.sync('mmdebstrap', { nothrow: true }) !== null &&
    existsSync(`/usr/share/keyrings/${image.family}-archive-keyring.gpg`)
  );
}

export async function ensureImage(
  image: SandboxImage,
  onProgress: Build['onProgress'],
  signal: AbortSignal,
): Promise<void> {
  if (await podmanHas('image', imageTag(image))) return;
  onProgress(`Building the ${image.label} image. This happens once and takes a minute or two.`);
  const release = await waitForLock(join(tmpdir(), `firstboot-${userInfo().uid}-${image.id}`), signal);
  try {
    // Another launch may have built it while this one waited.
    if (!(await podmanHas('image', imageTag(image)))) await buildImage(image, onProgress, signal);
  } finally {
    await release();
  }
}

async function buildImage(
  image: SandboxImage,
  onProgress: Build['onProgress'],
  signal: AbortSignal,
): Promise<void> {
  const build = { image, onProgress, signal, folder: await mkdtemp(join(tmpdir(), 'firstboot-image-')) };
  try {
    if (canBootstrap(image)) {
      try {
        return await bootstrap(build);
      } catch (error) {
        signal.throwIfAborted();
        // Outdated archive keys and restricted user namespaces are common, and the other way needs neither.
        onProgress(`${messageOf(error)}\nTrying the official ${image.official} image instead.`);
      }
    }
    await extendOfficialImage(build);
  } finally {
    await rm(build.folder, { recursive: true, force: true });
  }
}

async function bootstrap(build: Build): Promise<void> {
  const archive = join(build.folder, 'root.tar');
  // The script travels in the environment: a rootless hook runs as a user who cannot read our folder.
  const hook = 'chroot "$1" sh -c "$FIRSTBOOT_PREPARE"';
  const args = ['--variant=minbase', `--include=${GUEST_PACKAGES.join(',')}`, `--customize-hook=${hook}`];
  await runWithProgress(build, 'mmdebstrap', [...args, build.image.suite, archive]);
  build.onProgress('Importing the image into Podman');
  await runWithProgress(build, 'podman', [
    ...globalFlags(),
    'import',
    '--quiet',
    archive,
    imageTag(build.image),
  ]);
}

async function extendOfficialImage(build: Build): Promise<void> {
  await writeFile(join(build.folder, 'Containerfile'), containerfile);
  await writeFile(join(build.folder, 'prepare.sh'), PREPARE_SCRIPT);
  await runWithProgress(build, 'podman', [
    ...globalFlags(),
    'build',
    ...ulimitFlags(),
    `--build-arg=BASE=${build.image.official}`,
    `--build-arg=PACKAGES=${GUEST_PACKAGES.join(' ')}`,
    `--tag=${imageTag(build.image)}`,
    build.folder,
  ]);
}

async function runWithProgress(
  { onProgress, signal }: Build,
  program: string,
  args: string[],
): Promise<void> {
  const child = execa(program, args, {
    all: true,
    buffer: false,
    reject: false,
    stdin: 'ignore',
    cancelSignal: signal,
    forceKillAfterDelay: CLEAN_UP_MS,
    env: { FIRSTBOOT_PREPARE: PREPARE_SCRIPT },
  });
  let lastLines: string[] = [];
  for await (const line of child.iterable({ from: 'all' })) {
    lastLines = [...lastLines, line].slice(-LAST_LINES_KEPT);
    if (line.trim() !== '') onProgress(line.replace(/^I: /, ''));
  }
  const { failed } = await child;
  signal.throwIfAborted();
  if (failed) {
    throw new FirstbootError(
      'provider',
      'image-build-failed',
      `${program} could not build the sandbox image:\n${lastLines.join('\n')}`,
    );
  }
}
