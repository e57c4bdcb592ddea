import type { Polled } from '../../app/contract/views.ts';

/** Runs `work` one at a time. Any number of calls during a run lead to one more run after it. */
export function coalesced(work: () => Promise<void>): () => void {
  let state: 'idle' | 'running' | 'wanted-again' = 'idle';
  const run = (): void => {
    state = 'running';
    void work().finally(() => (state === 'wanted-again' ? run() : (state = 'idle')));
  };
  return () => (state === 'idle' ? run() : void (state = 'wanted-again'));
}

const repeaters = new Set<() => Promise<void>>();

/** Has every poll answered afresh, for when main's answers change though their values have not. */
export async function repeatPolls(): Promise<void> {
  await Promise.all([...repeaters].map((repeat) => repeat()));
}

/** Hands on each new value until `signal` aborts. */
export async function keepPolling<Value>(
  ask: (tag: string | null) => Promise<Polled<Value>>,
  onValue: (value: Value) => void,
  signal?: AbortSignal,
): Promise<void> {
  const repeat = async (): Promise<void> => {
    const { value } = await ask(null);
    if (!signal?.aborted) onValue(value);
  };
  repeaters.add(repeat);
  try {
    for (let reply = await ask(null); !signal?.aborted; reply = await ask(reply.tag)) onValue(reply.value);
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    repeaters.delete(repeat);
  }
}
