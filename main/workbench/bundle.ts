import { join } from 'node:path';

// The build puts every module of main into one folder, dist/node.
export const WORKER_FILE = join(import.meta.dirname, 'worker.js');
export const RENDERER_FOLDER = join(import.meta.dirname, '..', 'renderer');
export const PRELOAD_FILE = join(import.meta.dirname, '..', 'preload', 'preload.cjs');
export const LESSONS_FOLDER = join(import.meta.dirname, '..', 'lessons');
