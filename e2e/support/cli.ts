import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Options } from 'execa';

export const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));

/** A folder to work in, with a data folder and a home of its own, so that a test sees nothing of the user's. */
export class Desk {
  readonly folder = mkdtempSync(join(tmpdir(), 'firstboot-test-'));
  readonly dataFolder = join(this.folder, 'data');
  readonly env: Record<string, string> = { FIRSTBOOT_HOME: this.dataFolder, SSH_AUTH_SOCK: '' };

  write(name: string, content: string | Uint8Array): string {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** The built CLI, as a user runs it. A non-zero exit does not throw. */
  run(args: string[], options: Pick<Options, 'input' | 'env'> = {}) {
    return execa(process.execPath, [CLI, ...args], {
      cwd: this.folder,
      reject: false,
      stripFinalNewline: false,
      input: options.input ?? '',
      env: { ...this.env, ...options.env },
    });
  }

  async json(args: string[], options: Pick<Options, 'input' | 'env'> = {}) {
    const { stdout, stderr, exitCode } = await this.run([...args, '--json'], options);
    return { exitCode, stderr, json: JSON.parse(stdout) };
  }

  /** Destroys every guest that is left. */
  async close(): Promise<void> {
    const { exitCode, stderr } = await this.run(['destroy', '--all']);
    if (exitCode !== 0) throw new Error(stderr);
    this.remove();
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
