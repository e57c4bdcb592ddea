import { setTimeout as sleep } from 'node:timers/promises';
import { readMark } from '../../app/cloud/mark.ts';
import { refused } from '../../app/errors.ts';
import type { Instance } from '../providers/provider.ts';
import type { CloudEntry, Ledger } from '../store/ledger.ts';
import type { CloudApi } from './cloud.ts';
import { Holdings } from './holdings.ts';
import { removeAll } from './remove.ts';

export function cloudOf({ entry }: Pick<Ledger, 'entry'>): CloudEntry {
  if (entry.cloud) return entry.cloud;
  throw refused(
    'damaged-file',
    `Nothing says where ${entry.id} is. "firstboot sweep --all" finds it by its tags.`,
  );
}

export function holdingsOf(api: CloudApi, ledger: Ledger): Holdings {
  const { mark: text, region, resources } = cloudOf(ledger);
  const mark = readMark(text);
  if (!mark)
    throw refused('damaged-file', `The ledger's mark for ${ledger.entry.id} is not one of Firstboot's.`);
  return new Holdings(api, { mark, region }, resources, (asked) =>
    ledger.update({ cloud: { ...cloudOf(ledger), resources: asked } }),
  );
}

export function openInstance(api: CloudApi, ledger: Ledger): Instance {
  const holdings = holdingsOf(api, ledger);
  const { place } = holdings;
  const id = (): string => holdings.idOf('instance') ?? '';
  const [readConsole, readBack] = [api.readConsole?.bind(api), api.readBack?.bind(api)];
  return {
    pollMs: api.pace.pollMs,
    inspect: async () => {
      const view = await holdings.inspect();
      if (!view) return holdings.isInDoubt('instance') ? { state: 'not listed yet', host: null } : null;
      return {
        state: view.state,
        host: cloudOf(ledger).isPrivate ? view.privateAddress : view.publicAddress,
      };
    },
    wasCreated: async (signal) => {
      while (!(await holdings.inspect())) {
        if (!holdings.isInDoubt('instance')) return false;
        await sleep(api.pace.pollMs, undefined, { signal });
      }
      return true;
    },
    readConsole: readConsole && (() => readConsole(place, id())),
    readBack: readBack && (() => readBack(place, id())),
    destroy: (onProgress) => removeAll(holdings, onProgress),
  };
}
