import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app } from 'electron';
import { z } from 'zod';

const handedOverSchema = z.object({ paths: z.array(z.string()) }).catch({ paths: [] });

/** The files on this process's command line. A Linux launcher gives them as URLs. */
export function pathsInArguments(): string[] {
  const words = process.argv.slice(1).filter((word) => !word.startsWith('-'));
  // In `electron .`, the first is the app itself.
  return words
    .slice(process.defaultApp ? 1 : 0)
    .map((word) => (word.startsWith('file:///') ? fileURLToPath(word) : resolve(word)));
}

/**
 * Gathers the files that the system wants opened, which on a Mac begins before the app is ready. The result takes
 * the function that opens them. A second start without files gives it none.
 */
export function gatherFiles(): (open: (paths: string[]) => void) => void {
  const early = pathsInArguments();
  let receive = (paths: string[]): void => void early.push(...paths);
  app.on('open-file', (event, path) => {
    event.preventDefault();
    receive([path]);
  });
  // Chromium reorders a second instance's arguments and adds to them, so that instance resolves its own.
  app.on('second-instance', (_event, _argv, _folder, data) => receive(handedOverSchema.parse(data).paths));
  return (open) => {
    receive = open;
    if (early.length > 0) open(early);
  };
}
