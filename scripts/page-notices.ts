import { readFileSync } from 'node:fs';
import type { Plugin, Rolldown } from 'vite';

const workerChunks: Rolldown.OutputBundle = {};

/** For `worker.plugins`. Vite's `build.license` does not look into workers by itself. */
export function noteWorkerChunks(): Plugin {
  return {
    name: 'note-worker-chunks',
    generateBundle: (_options, bundle) => void Object.assign(workerChunks, bundle),
  };
}

/** Adds what `build.license` misses: the packages in workers, and those that Monaco holds copies of. */
export function completeNotices(): Plugin {
  return {
    name: 'complete-notices',
    configResolved({ plugins }) {
      const vitesOwn = plugins.find(({ name }) => name === 'vite:license');
      const writeNotices = vitesOwn?.generateBundle;
      if (!vitesOwn || typeof writeNotices !== 'function')
        throw new Error("Vite's licence plugin has changed.");
      vitesOwn.generateBundle = function (options, bundle, isWrite) {
        return writeNotices.call(this, options, { ...bundle, ...workerChunks }, isWrite);
      };
    },
    generateBundle() {
      const source = readFileSync('node_modules/monaco-editor/ThirdPartyNotices.txt');
      this.emitFile({ type: 'asset', fileName: 'MONACO-NOTICES.txt', source });
    },
  };
}
