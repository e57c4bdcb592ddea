import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { refused } from '../../app/errors.ts';
import type { JOBS } from './jobs.ts';

type Jobs = typeof JOBS;
export interface JobRequest {
  name: keyof Jobs;
  input: unknown;
}
export type JobReply = { result: unknown } | { refusal: { code: string; message: string } };

/** A thread that runs one job at a time. A job that overruns is killed with it, and the next gets a new one. */
export class JobWorker {
  private readonly file: string;
  private readonly timeoutMs: number;
  private readonly whenTooSlow: string;
  private thread: Worker | null = null;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(file: string, timeoutMs: number, whenTooSlow: string) {
    this.file = file;
    this.timeoutMs = timeoutMs;
    this.whenTooSlow = whenTooSlow;
  }

  /** A job whose `signal` aborts before its turn is not started. */
  run<Name extends keyof Jobs>(
    name: Name,
    input: Parameters<Jobs[Name]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    const result = this.queue.then(() => {
      signal?.throwIfAborted();
      return this.runNow({ name, input });
    });
    this.queue = result.catch(() => {});
    return result as Promise<Awaited<ReturnType<Jobs[Name]>>>;
  }

  async close(): Promise<void> {
    const { thread } = this;
    this.thread = null;
    await thread?.terminate();
  }

  private async runNow(request: JobRequest): Promise<unknown> {
    const thread = (this.thread ??= new Worker(this.file));
    thread.unref();
    thread.postMessage(request);
    const signal = AbortSignal.timeout(this.timeoutMs);
    const [reply] = (await once(thread, 'message', { signal }).catch(async (error: unknown) => {
      await this.close();
      throw signal.aborted ? refused('too-slow', this.whenTooSlow) : error;
    })) as [JobReply];
    if ('refusal' in reply) throw refused(reply.refusal.code, reply.refusal.message);
    return reply.result;
  }
}
