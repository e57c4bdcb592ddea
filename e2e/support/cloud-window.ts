import { ageLocks, pointAt } from '../clouds/desk.ts';
import { startFake } from '../clouds/fakes.ts';
import type { FakeCloud, FakeId } from '../clouds/fakes.ts';
import { test as base } from './window.ts';

/** The window in front of a fake cloud. */
export const test = base.extend<{ cloud: FakeId; env: Record<string, string>; fake: FakeCloud }>({
  cloud: ['vultr', { option: true }],
  env: [{}, { option: true }],
  fake: async ({ cloud }, provide) => {
    const fake = await startFake(cloud);
    await provide(fake);
    await fake.close();
  },
  desk: async ({ desk, fake, env }, provide) => {
    pointAt(desk, fake);
    Object.assign(desk.env, env);
    await provide(desk);
    // An account in memory is gone with the window, so the desk's clean-up needs the fake's own.
    pointAt(desk, fake);
    ageLocks(desk);
    await desk.run(['destroy', '--all']);
  },
});
