import { mkdirSync, rmSync, statfsSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { TestContext } from 'vitest';
import { skipUnless } from '../clouds/skip.ts';

/** A real file system of a few megabytes. Modes do not stop root, but this does. */
export class SmallDisk {
  readonly folder: string;
  private readonly ballast: string;

  /** Call it after the test has set up its own clean-up: this one must run first, and they run in reverse. */
  static async mount(folder: string, context: TestContext) {
    mkdirSync(folder, { recursive: true });
    const options = 'size=4m,nr_inodes=256,mode=0700';
    const { failed, stderr } = await execa('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', folder], {
      reject: false,
    });
    skipUnless(!failed, `it needs to mount a tmpfs, which is not allowed here: ${stderr}`, context);
    // Lazily, so that it goes even while a process of a failed test has a file open.
    context.onTestFinished(() => execa('umount', ['--lazy', folder]).then(() => {}));
    return new SmallDisk(folder);
  }

  private constructor(folder: string) {
    this.folder = folder;
    this.ballast = join(folder, 'ballast');
  }

  get blockBytes() {
    return statfsSync(this.folder).bsize;
  }

  /** Leaves so many blocks free. */
  fill(blocks = 0) {
    mkdirSync(this.ballast, { recursive: true });
    const path = join(this.ballast, 'bytes');
    const size = statfsSync(this.folder).bavail * this.blockBytes;
    try {
      writeFileSync(path, Buffer.alloc(size));
    } catch (error) {
      // A process that is at work may just have taken a block.
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
    truncateSync(path, size - blocks * this.blockBytes);
  }

  /** Leaves room for so many files and folders. A lock is a folder, and takes no block. */
  useUpInodes(left = 0) {
    mkdirSync(this.ballast, { recursive: true });
    for (let count = statfsSync(this.folder).ffree; count > left; count -= 1)
      writeFileSync(join(this.ballast, String(count)), '');
  }

  async makeReadOnly() {
    // For this mount only, which also works where the file system itself cannot be changed.
    await execa('mount', ['-o', 'remount,bind,ro', this.folder]);
  }

  async mend() {
    await execa('mount', ['-o', 'remount,bind,rw', this.folder]);
    rmSync(this.ballast, { recursive: true, force: true });
  }
}
