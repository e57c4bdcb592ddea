import { test as base } from 'vitest';
import { podman } from '../../main/providers/sandbox/podman.ts';
import { Desk } from './cli.ts';

/** Gives each test a desk, and destroys its guests afterwards. */
export const test = base.extend<{ desk: Desk }>({
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  desk: async ({}, provide) => {
    const desk = new Desk();
    await provide(desk);
    await desk.close();
  },
});

/** Boots the user-data in an offline guest, which stays until the desk is closed. */
export function launch(desk: Desk, userData: string | Uint8Array, flags: string[] = [], name = 'user-data') {
  desk.write(name, userData);
  return desk.json(['launch', name, '--offline', '--timeout=90', ...flags]);
}

/** Looks into a guest from outside, as root, without going through Firstboot's own SSH code. */
export function inGuest(runId: string, command: string): Promise<string> {
  return podman(['exec', `firstboot-${runId}`, 'sh', '-c', command]);
}
