import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { LogSource } from '../../app/contract/run-terms.ts';
import type { RunEvent } from '../../app/run/events.ts';
import { CLI } from './cli.ts';
import type { Desk } from './cli.ts';

const POLL_MS = 25;
const PATIENCE_MS = 100_000;

/** Waits on a condition rather than on time, so that a busy machine only makes a test slower. */
export async function until<Value>(what: string, look: () => Value | Promise<Value>) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(POLL_MS)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** A CLI that a test acts on while it runs. Like a shell's job, it leads a process group of its own. */
export class RunningCli {
  stderr = '';
  private hasEnded = false;
  private readonly child;

  constructor(desk: Desk, args: string[], env: Record<string, string> = {}) {
    this.child = execa(process.execPath, [CLI, ...args, '--json'], {
      cwd: desk.folder,
      env: { ...desk.env, ...env },
      stdin: 'ignore',
      detached: true,
      reject: false,
    });
    this.child.stderr.on('data', (chunk) => (this.stderr += String(chunk)));
    void this.child.then(() => (this.hasEnded = true));
  }

  /** Fails at once, with all that the CLI said, if it ends first. */
  async until<Value>(what: string, look: () => Value | Promise<Value>) {
    return until(what, async () => {
      const hadEnded = this.hasEnded;
      const value = await look();
      if (!value && hadEnded) throw new Error(`The CLI ended before ${what}:\n${this.stderr}`);
      return value;
    });
  }

  async says(text: string, times = 1) {
    await this.until(`saying "${text}"`, () => this.stderr.split(text).length > times);
  }

  /** To the whole group, as a terminal sends it. */
  signal(name: NodeJS.Signals) {
    if (!this.hasEnded && this.child.pid) process.kill(-this.child.pid, name);
  }

  async result() {
    const { exitCode, stdout, stderr } = await this.child;
    return { exitCode, stderr, json: stdout === '' ? null : JSON.parse(stdout) };
  }

  async kill() {
    this.signal('SIGKILL');
    await this.child;
  }
}

export function namesIn(desk: Desk, folder: 'ledger' | 'keys' | 'runs'): string[] {
  try {
    return readdirSync(join(desk.dataFolder, folder));
  } catch {
    return [];
  }
}

/** The whole lines of a recording so far. Without an id, the desk must hold one run at most. */
export function recordedEvents(desk: Desk, id?: string): RunEvent[] {
  const name = id ? `${id}.ndjson` : namesIn(desk, 'runs').find((file) => file.endsWith('.ndjson'));
  const text = name ? readFileSync(join(desk.dataFolder, 'runs', name), 'utf8') : '';
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export function recordedLog(events: RunEvent[], source: LogSource): Buffer {
  return Buffer.concat(
    events.flatMap((event) =>
      event.type === 'log' && event.source === source ? Buffer.from(event.data, 'base64') : [],
    ),
  );
}

export function codesOf(observations: { code: string }[]): string[] {
  return observations.map(({ code }) => code);
}
