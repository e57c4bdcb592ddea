import { existsSync } from 'node:fs';
import { refused } from '../../../app/errors.ts';
import { loadImages, saveImage } from '../../providers/sandbox/image-file.ts';
import { findImage } from '../../providers/sandbox/images.ts';
import type { JsonFlag } from './options.ts';
import { print, printJson, say } from './output.ts';
import { untilSignal } from './signals.ts';

export async function save(file: string, flags: JsonFlag & { image?: string }): Promise<number> {
  const image = findImage(flags.image);
  if (existsSync(file)) throw refused('file-exists', `${file} exists. Remove it, or choose another name.`);
  await untilSignal((signal) => saveImage(image, file, (message) => say('', message), signal));
  if (flags.json) printJson({ images: [image.id] });
  else print('', `Saved ${image.label} to ${file}. "firstboot image load" takes it in on another machine.`);
  return 0;
}

export async function load(file: string, flags: JsonFlag): Promise<number> {
  const images = await loadImages(file);
  if (flags.json) printJson({ images: images.map(({ id }) => id) });
  else for (const { label } of images) print('', `Loaded ${label}.`);
  return 0;
}
