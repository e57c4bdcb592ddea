// Making and removing a launch's resources, on a cloud whose lists lag.
import { describe, expect, test, vi } from 'vitest';
import { makeMark } from '../../app/cloud/mark.ts';
import type { CreateRequest } from '../providers/provider.ts';
import type { Asked } from '../store/ledger.ts';
import type { Cloud, CloudApi, Resource } from './cloud.ts';
import { CloudError } from './errors.ts';
import { Holdings } from './holdings.ts';
import { makerFor } from './maker.ts';
import type { Pace } from './pace.ts';
import { removeAll } from './remove.ts';

const MARK = makeMark('0123456789', null, 0);
const unanswered = () => new CloudError('cloud-unanswered', 'No answer.');

/** Its lag is counted in looks at the list, so a slow machine changes nothing. */
function lagging(pace: Partial<Pace> = {}) {
  const existing = new Map<string, { resource: Resource; listedFrom: number }>();
  const removed: string[] = [];
  let looks = 0;
  const listed = () =>
    [...existing.values()].flatMap(({ resource, listedFrom }) => (looks > listedFrom ? resource : []));
  const api = {
    pace: { pollMs: 1, requestMs: 1, backoffMs: 1, doubtMs: 10_000, patienceMs: 10_000, ...pace },
    find: vi.fn(async () => {
      looks += 1;
      return listed();
    }),
    exists: async (_place: unknown, id: string) => existing.has(id),
    inspect: async () => {
      const id = listed().find(({ kind, mark }) => kind === 'instance' && mark === MARK)?.id;
      return id ? { id, state: 'running', publicAddress: null, privateAddress: null } : null;
    },
    remove: vi.fn(async ({ id }: Resource) => {
      removed.push(id);
      existing.delete(id);
    }),
  };
  const ledger = { asked: [] as Asked[], isFull: false };
  const holdings = new Holdings(
    api as unknown as CloudApi,
    { mark: MARK, region: null },
    [],
    async (asked) => {
      if (ledger.isFull) throw new Error('The disk is full.');
      ledger.asked = asked;
    },
  );
  const stop = new AbortController();
  const request = { signal: stop.signal, onProgress: () => {} } as unknown as CreateRequest;
  const add = (kind: string, lag = 0, more: Partial<Resource> = {}) => {
    const resource = { kind, id: `${kind}-1`, mark: MARK, region: null, ...more };
    existing.set(resource.id, { resource, listedFrom: looks + lag });
    return resource.id;
  };
  const maker = makerFor({} as Cloud, holdings, request);
  return {
    api,
    holdings,
    maker,
    ledger,
    stop,
    add,
    existing,
    removed,
    destroy: () => removeAll(holdings, () => {}),
  };
}

describe('making', () => {
  test('the ledger hears of a resource before the API does, and of its id after', async () => {
    const { maker, ledger, add } = lagging();
    await maker.make('key', async () => {
      expect(ledger.asked).toMatchObject([{ kind: 'key', id: null }]);
      return add('key');
    });
    expect(ledger.asked).toMatchObject([{ kind: 'key', id: 'key-1', isSeen: false }]);
  });

  test('nothing is asked for if the ledger cannot be written, or after a stop', async () => {
    const { maker, ledger, stop } = lagging();
    const ask = vi.fn(async () => 'key-1');
    ledger.isFull = true;
    await expect(maker.make('key', ask)).rejects.toThrow('The disk is full.');
    ledger.isFull = false;
    stop.abort();
    await expect(maker.make('key', ask)).rejects.toMatchObject({ name: 'AbortError' });
    expect(ask).not.toHaveBeenCalled();
  });

  test('an unanswered call is looked up through lag and errors, and never repeated', async () => {
    const { api, maker, add } = lagging();
    add('key');
    add('instance', 0, { id: 'theirs', mark: makeMark('aaaaaaaaaa', null, 0) });
    api.find.mockRejectedValueOnce(unanswered());
    const ask = vi.fn(async () => {
      add('instance', 3);
      throw unanswered();
    });
    expect(await maker.make('instance', ask)).toBe('instance-1');
    expect(ask).toHaveBeenCalledOnce();
  });

  test('one that never turns up fails, and stays in the ledger', async () => {
    const { maker, ledger } = lagging({ doubtMs: 20 });
    await expect(maker.make('instance', () => Promise.reject(unanswered()))).rejects.toThrow('No answer.');
    expect(ledger.asked).toMatchObject([{ kind: 'instance', id: null }]);
  });

  test('a refusal leaves no doubt', async () => {
    const { api, maker, holdings } = lagging();
    const refusal = new CloudError('quota', 'Too many.', { isRefusal: true });
    await expect(maker.make('instance', () => Promise.reject(refusal))).rejects.toBe(refusal);
    expect([holdings.isInDoubt(), api.find.mock.calls.length]).toEqual([false, 0]);
  });
});

describe('removing', () => {
  test("a resource that turns up late is still removed, and another launch's is not", async () => {
    const { maker, add, destroy, existing } = lagging();
    add('key', 0, { id: 'theirs', mark: makeMark('aaaaaaaaaa', null, 0) });
    await maker.make('key', async () => add('key', 5));
    expect(await destroy()).toEqual([]);
    expect([...existing.keys()]).toEqual(['theirs']);
  });

  test('the groundwork waits for an instance that is in doubt', async () => {
    const { holdings, add, destroy, removed } = lagging();
    add('tag');
    await holdings.noteAsked('instance');
    add('instance', 5);
    await destroy();
    expect(removed).toEqual(['instance-1', 'tag-1']);
  });

  test('and goes once the doubt is over', async () => {
    const { holdings, add, destroy, removed } = lagging({ doubtMs: 20 });
    add('tag');
    await holdings.noteAsked('instance');
    await destroy();
    expect(removed).toEqual(['tag-1']);
  });

  test('a removal that was refused, or accepted and not done, is asked for again', async () => {
    const { api, add, destroy, existing } = lagging();
    add('instance');
    api.remove.mockRejectedValueOnce(new CloudError('cloud-refused', 'Locked.')).mockResolvedValueOnce();
    await destroy();
    expect([existing.size, api.remove.mock.calls.length]).toEqual([0, 3]);
  });

  test('one that is refused for good fails with the reason, and says that it may be billing', async () => {
    const { api, add, destroy } = lagging({ patienceMs: 20 });
    add('instance');
    api.remove.mockRejectedValue(new CloudError('cloud-refused', 'Locked.'));
    await expect(destroy()).rejects.toMatchObject({
      code: 'destroy-failed',
      message: expect.stringMatching(/billing.*instance-1.*Locked/s),
    });
  });

  test('a missing permission ends it at once, after the rest was tried', async () => {
    const { api, add, destroy, removed } = lagging();
    add('firewall');
    add('key');
    api.remove.mockRejectedValueOnce(new CloudError('forbidden', 'No.'));
    await expect(destroy()).rejects.toMatchObject({ code: 'forbidden' });
    expect(removed).toEqual(['key-1']);
  });

  test('a list that cannot be read never passes for an empty one', async () => {
    const { api, destroy } = lagging();
    api.find.mockRejectedValue(unanswered());
    await expect(destroy()).rejects.toThrow('No answer.');
  });

  test("what holds something of the user's is kept, and named", async () => {
    const { add, destroy, removed } = lagging();
    add('instance');
    add('data-centre', 0, { keptBecause: 'it holds "backup"' });
    expect(await destroy()).toEqual(['The data-centre data-centre-1 stays, because it holds "backup".']);
    expect(removed).toEqual(['instance-1']);
  });

  test('a full disk does not stop it', async () => {
    const { maker, ledger, add, destroy, removed } = lagging();
    await maker.make('instance', async () => add('instance'));
    ledger.isFull = true;
    await destroy();
    expect(removed).toEqual(['instance-1']);
  });
});
