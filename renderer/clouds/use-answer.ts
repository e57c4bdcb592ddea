import { useEffect, useState } from 'react';
import { messageOf } from '../connection/api.ts';

interface Answer<Value> {
  value: Value | null;
  problem: string | null;
  isPending: boolean;
}

/** Asks whenever `ask` or `round` changes, so `ask` must be memoised. The last answer stays on show until the next is in. */
export function useAnswer<Value>(ask: (signal: AbortSignal) => Promise<Value>, round = 0): Answer<Value> {
  const [answer, setAnswer] = useState<Omit<Answer<Value>, 'isPending'> & { to: unknown }>({
    value: null,
    problem: null,
    to: null,
  });
  useEffect(() => {
    const asking = new AbortController();
    const take = (value: Value | null, problem: string | null): void => {
      if (!asking.signal.aborted) setAnswer({ value, problem, to: ask });
    };
    ask(asking.signal).then(
      (value) => take(value, null),
      (error: unknown) => take(null, messageOf(error)),
    );
    return () => asking.abort();
  }, [ask, round]);
  return { value: answer.value, problem: answer.problem, isPending: answer.to !== ask };
}
