import { findImage, imageTag } from '../../main/providers/sandbox/images.ts';
import { podman, ulimitFlags } from '../../main/providers/sandbox/podman.ts';

/** The output of one command in an offline container of the default image, without booting it. */
export function runInImage(argv: string[], stdin: string | Uint8Array = ''): Promise<string> {
  const flags = ['--rm', '--interactive', '--network=none', ...ulimitFlags()];
  return podman(['run', ...flags, imageTag(findImage(undefined)), ...argv], Buffer.from(stdin));
}
