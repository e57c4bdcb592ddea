import { destroyRun } from '../../runs/destroy.ts';
import { findHome } from '../../store/home.ts';
import { ledgerIds } from '../../store/ledger.ts';
import { reportFailure, usage } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { print, printJson } from './output.ts';

export async function run(named: string[], flags: JsonFlag & { all?: boolean }): Promise<number> {
  if (named.length > 0 === Boolean(flags.all))
    throw usage('Name the runs to destroy, or give --all. "firstboot list" shows them.');
  const home = findHome();
  const destroyed: string[] = [];
  const errors: unknown[] = [];
  // One that cannot be destroyed is no reason to leave the rest running.
  for (const id of flags.all ? await ledgerIds(home) : named) {
    try {
      await destroyRun(home, id);
      destroyed.push(id);
      if (!flags.json) print('', `Destroyed ${id}.`);
    } catch (error) {
      errors.push(error);
    }
  }
  for (const error of errors.slice(1)) reportFailure(error, false);
  if (errors.length > 0) throw errors[0];
  if (flags.json) printJson({ destroyed });
  return 0;
}
