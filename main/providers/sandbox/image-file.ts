// Carries a built image to machines that should not each build it.
import { createReadStream } from 'node:fs';
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { extract } from 'tar-stream';
import { z } from 'zod';
import { messageOf, refused } from '../../../app/errors.ts';
import { ensureImage } from './build-image.ts';
import { IMAGES, imageTag } from './images.ts';
import type { SandboxImage } from './images.ts';
import { podman } from './podman.ts';

const MAX_MANIFEST_BYTES = 64 * 1024;
const manifestSchema = z.array(z.object({ RepoTags: z.array(z.string()).min(1) })).min(1);

/** Builds the image first if it is missing. A failure leaves whatever was at `path` as it was. */
export async function saveImage(
  image: SandboxImage,
  path: string,
  onProgress: (message: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const folder = await mkdtemp(join(dirname(resolve(path)), '.firstboot-image-')).catch((error: unknown) => {
    throw refused('unwritable-file', `Cannot write ${path}: ${messageOf(error)}.`);
  });
  try {
    await ensureImage(image, onProgress, signal);
    const archive = join(folder, 'image.tar');
    await podman(['save', '--quiet', '--format=docker-archive', `--output=${archive}`, imageTag(image)]);
    signal.throwIfAborted();
    await rename(archive, path);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Podman would let any archive take over the name of any image, so the names are looked at first. */
export async function loadImages(path: string): Promise<SandboxImage[]> {
  const images = (await tagsIn(path)).map((tag) => {
    const image = IMAGES.find((candidate) => imageTag(candidate) === tag);
    if (image) return image;
    const advice = tag.startsWith('localhost/firstboot/')
      ? 'which a release of Firstboot with another recipe made. Save it again with this release'
      : 'which is no sandbox image';
    throw refused('wrong-image', `${path} holds ${tag}, ${advice}.`);
  });
  await podman(['load', '--quiet', `--input=${resolve(path)}`]);
  return images;
}

async function tagsIn(path: string): Promise<string[]> {
  const [file, archive] = [createReadStream(path, { highWaterMark: 1024 * 1024 }), extract()];
  file.on('error', (error) => archive.destroy(error)).pipe(archive);
  const tags: string[] = [];
  try {
    for await (const entry of archive) {
      const name = entry.header.name.replace(/^\.\//, '');
      if (name === 'index.json') throw new Error('it is an OCI archive');
      if (name !== 'manifest.json') entry.resume();
      else if ((entry.header.size ?? 0) > MAX_MANIFEST_BYTES) throw new Error('its manifest is too large');
      else
        tags.push(...manifestSchema.parse(JSON.parse(await text(entry))).flatMap(({ RepoTags }) => RepoTags));
    }
    if (tags.length === 0) throw new Error('it names no image');
    return tags;
  } catch (error) {
    if (error instanceof Error && 'syscall' in error)
      throw refused('unreadable-file', `Cannot read ${path}: ${error.message}.`);
    const reason = error instanceof z.ZodError ? 'it names no image' : messageOf(error);
    throw refused('damaged-file', `${path} is damaged, or is not from "firstboot image save" (${reason}).`);
  } finally {
    file.destroy();
  }
}
