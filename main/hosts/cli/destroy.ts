import { destroyRun } from '../../runs/destroy.ts';
import { findHome } from '../../store/home.ts';
import { ledgerIds } from '../../store/ledger.ts';
import { usage } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { printJson } from './output.ts';
import { removeEach } from './removal.ts';

export async function run(named: string[], flags: JsonFlag & { all?: boolean }): Promise<number> {
  if (named.length > 0 === Boolean(flags.all))
    throw usage('Name the runs to destroy, or give --all. "firstboot list" shows them.');
  const home = findHome();
  const runs = [...new Set(flags.all ? await ledgerIds(home) : named)].map((id) => ({ id }));
  const result = await removeEach(runs, flags, ({ id }, onProgress) => destroyRun(home, id, onProgress));
  if (flags.json) printJson(result);
  return 0;
}
