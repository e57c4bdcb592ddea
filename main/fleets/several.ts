// Fleets whose members are known from the start: `--count`, many hosts, or another look at a launch.
import { beginRun } from '../runs/active-run.ts';
import type { ActiveRun, StartFields } from '../runs/active-run.ts';
import type { Home } from '../store/home.ts';
import { Fleet } from './fleet.ts';

/** Starts one member. */
export type Starter = (fleet: Fleet) => Promise<ActiveRun>;

export function beginFleet(
  home: Home,
  fields: StartFields,
  parallel: number,
  starters: Starter[],
  nameOf: (index: number) => string = () => '',
): Promise<ActiveRun> {
  return beginRun(home, { ...fields, kind: 'fleet', fleetSize: starters.length }, async (drive) => {
    const fleet = new Fleet(home, drive, parallel);
    await fleet.run(async () => {
      for (const [index, start] of starters.entries()) {
        drive.stop.throwIfAborted();
        fleet.add(await start(fleet), { name: nameOf(index) });
      }
    });
    await fleet.conclude();
  });
}
