import { setTimeout as sleep } from 'node:timers/promises';
import { FirstbootError } from '../../app/errors.ts';
import type { OnProgress } from '../providers/provider.ts';
import type { Resource } from './cloud.ts';
import { CloudError } from './errors.ts';
import type { Holdings } from './holdings.ts';

// A removal that was accepted and did not happen is asked for again after this many looks.
const LOOKS_BEFORE_ASKING_AGAIN = 10;

/** Returns once the API lists nothing more that can go, and says what had to stay. */
export async function removeAll(holdings: Holdings, onProgress: OnProgress): Promise<string[]> {
  const { api } = holdings;
  const askedAt = new Map<string, number>();
  const end = Date.now() + api.pace.patienceMs;
  let hiddenLooks = 0;
  for (let look = 0; ; look += 1) {
    const isAsked = (id: string): boolean =>
      look - (askedAt.get(id) ?? -Infinity) < LOOKS_BEFORE_ASKING_AGAIN;
    // The full lists are dearer, and some have tight rate limits of their own.
    const going = askedAt.size > 0 ? await holdings.inspect() : null;
    if (!going || !isAsked(going.id)) {
      const found = await holdings.find();
      const left = found.filter(({ keptBecause }) => !keptBecause);
      const hidden = await hiddenInstance(holdings, left);
      hiddenLooks = hidden ? hiddenLooks + 1 : 0;
      if (hidden && hiddenLooks > LOOKS_BEFORE_ASKING_AGAIN && !askedAt.has(hidden))
        throw markRemoved(hidden);
      if (left.length === 0 && !hidden && !holdings.isInDoubt())
        return found.map(({ kind, id, keptBecause }) => `The ${kind} ${id} stays, because ${keptBecause}.`);

      const due = hidden ? [] : dueNow(left, holdings);
      const complaints = await askToRemove(
        holdings,
        due.filter(({ id }) => !isAsked(id)),
        (id) => askedAt.set(id, look),
      );
      const status = [
        hidden ? `The instance ${hidden} exists, and no list shows it.` : describe(due),
        ...complaints,
      ].join('\n');
      if (Date.now() > end)
        throw new FirstbootError(
          'provider',
          'destroy-failed',
          `Not all of it is gone, and it may still be billing. ${status}`,
        );
      onProgress(status);
    }
    await sleep(api.pace.pollMs);
  }
}

/** The id of the launch's instance, if it is there although the lists have none. */
async function hiddenInstance(holdings: Holdings, left: Resource[]): Promise<string | null> {
  const id = holdings.idOf('instance');
  if (!id || left.some(({ kind }) => kind === 'instance')) return null;
  return (await holdings.api.exists(holdings.place, id)) ? id : null;
}

/** Whoever took the mark off may mean to keep the instance, so it is neither destroyed nor forgotten. */
function markRemoved(id: string): FirstbootError {
  const message = `The instance ${id} still exists and bills, but no longer carries Firstboot's mark, so it was left alone. Delete it at the provider and destroy again, or to keep it, delete its file in the ledger.`;
  return new FirstbootError('provider', 'mark-removed', message);
}

/**
 * A group goes first, or it would replace its members. The groundwork waits for the instance,
 * even for one that has yet to turn up: it may be what marks that as ours.
 */
function dueNow(left: Resource[], holdings: Holdings): Resource[] {
  const first = ['group', 'instance'].find(
    (kind) => holdings.isInDoubt(kind) || left.some((other) => other.kind === kind),
  );
  return first ? left.filter(({ kind }) => kind === first) : left;
}

/** A resource that is still being made or is still in use refuses for a while. Bad credentials do so for good. */
async function askToRemove(
  { api }: Holdings,
  resources: Resource[],
  onAccepted: (id: string) => void,
): Promise<string[]> {
  const failures: CloudError[] = [];
  for (const resource of resources) {
    try {
      await api.remove(resource);
      onAccepted(resource.id);
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      failures.push(error);
    }
  }
  const final = failures.find(({ code }) => code === 'bad-credentials' || code === 'forbidden');
  if (final) throw final;
  return failures.map(({ message }) => message.split('\n', 1)[0] ?? '');
}

function describe(due: Resource[]): string {
  return due.length === 0
    ? 'Making sure that nothing turns up late from a call that was cut off.'
    : `Waiting for the ${due.map(({ kind, id }) => `${kind} ${id}`).join(', ')} to go.`;
}
