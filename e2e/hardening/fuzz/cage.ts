import { fork } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Input, Target } from './targets.ts';

const HEAP_MIB = 768;
const START_MS = 120_000;
const TSX = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;

/** Runs inputs in a child with a cap on its heap and on the time of each, and starts another when one dies. */
export class Cage {
  private child: ChildProcess | null = null;
  private readonly folder: string;
  private readonly capMs: number;

  constructor(folder: string, capMs: number) {
    this.folder = folder;
    this.capMs = capMs;
  }

  /** What went wrong, or null. */
  async run(target: Target, input: Input) {
    const child = this.child ?? (await this.start());
    child.send({ target, input });
    return this.reply(child, this.capMs);
  }

  close() {
    this.child?.kill('SIGKILL');
    this.child = null;
  }

  private async start() {
    const child = (this.child = fork(new URL('child.ts', import.meta.url), {
      cwd: this.folder,
      // What a killed child leaves of a replay goes with the folder.
      env: { ...process.env, TMPDIR: this.folder },
      execArgv: [`--import=${TSX}`, `--max-old-space-size=${HEAP_MIB}`],
      serialization: 'advanced',
    }));
    const problem = await this.reply(child, START_MS);
    if (problem) throw new Error(`The child did not start: ${problem}`);
    return child;
  }

  private reply(child: ChildProcess, capMs: number) {
    return new Promise<string | null>((resolve) => {
      const end = (problem: string | null) => {
        clearTimeout(timer);
        child.removeAllListeners('message').removeAllListeners('exit');
        resolve(problem);
      };
      const die = (problem: string) => {
        this.close();
        end(problem);
      };
      const timer = setTimeout(() => die(`No answer within ${capMs} ms.`), capMs);
      child.once('message', ({ problem }: { problem: string | null }) => end(problem));
      child.once('exit', (code, signal) => die(`It ended with ${signal ?? code}, as when its heap is full.`));
    });
  }
}
