import { parentPort } from 'node:worker_threads';
import { FirstbootError } from '../../app/errors.ts';
import type { JobReply, JobRequest } from './job-worker.ts';
import { JOBS } from './jobs.ts';

parentPort?.on('message', (request: JobRequest) => {
  // Any other error is left unhandled, which ends the thread and reaches the caller with its stack.
  void runJob(request).then((reply) => parentPort?.postMessage(reply));
});

async function runJob({ name, input }: JobRequest): Promise<JobReply> {
  try {
    return { result: await JOBS[name](input as never) };
  } catch (error) {
    if (!(error instanceof FirstbootError)) throw error;
    return { refusal: { code: error.code, message: error.message } };
  }
}
