import { implement } from '@orpc/server';
import { contract } from '../../app/contract/api.ts';
import type { PickRequest } from '../../app/contract/documents.ts';
import { toRpcError } from './rpc-errors.ts';
import type { Workbench } from './workbench.ts';

/** What a host knows about one connected window. */
export interface Caller {
  workbench: Workbench;
  closed: AbortSignal;
  pickPath?: (request: PickRequest) => Promise<string | null>;
}

/** What every call of the contract is built from. */
export const api = implement(contract)
  .$context<Caller>()
  .use(async ({ context: { workbench, closed }, signal, next }) => {
    const { home, runs, keeper, logs, terminals, previews } = workbench;
    try {
      return await next({
        context: { home, runs, keeper, logs, terminals, previews, signal: signal ?? closed },
      });
    } catch (error) {
      throw toRpcError(error);
    }
  });
