import { ensureImage } from '../../main/providers/sandbox/build-image.ts';
import { findImage } from '../../main/providers/sandbox/images.ts';

export default async function buildImages() {
  const { signal } = new AbortController();
  await Promise.all(
    ['debian-13', 'debian-12'].map((id) =>
      ensureImage(findImage(id), (message) => console.log(`${id}: ${message}`), signal),
    ),
  );
}
