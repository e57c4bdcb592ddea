import type { CreateRequest } from '../providers/provider.ts';
import type { Cloud, Maker } from './cloud.ts';
import { CloudError, ifCloudFails } from './errors.ts';
import type { Holdings } from './holdings.ts';

/** Creates each resource once: the ledger hears of it first, and an unanswered call is looked up, never repeated. */
export function makerFor(
  cloud: Cloud,
  holdings: Holdings,
  { signal, onProgress, onRequest }: Pick<CreateRequest, 'signal' | 'onProgress' | 'onRequest'>,
): Maker {
  const lookUp = async (kind: string, failure: CloudError): Promise<string> => {
    onProgress(`There was no answer about the ${kind}. Looking for it, rather than asking twice.`);
    // A slow failure has used up some of the time in which the resource may still turn up.
    await holdings.noteAsked(kind);
    const found = await holdings.waitFor(kind, signal).catch(ifCloudFails(null));
    if (found) return found.id;
    throw failure;
  };

  const make: Maker['make'] = async (kind, ask) => {
    signal.throwIfAborted();
    await holdings.noteAsked(kind);
    onProgress(`Asking for the ${kind}.`);
    const id = await ask().catch(async (error: unknown) => {
      if (!(error instanceof CloudError)) throw error;
      if (!error.isRefusal) return lookUp(kind, error);
      await holdings.noteRefused(kind);
      throw error;
    });
    await holdings.noteMade(kind, id);
    return id;
  };

  return {
    signal,
    make,
    makeInstance: async (request, send) => {
      await onRequest(cloud.carriedBy(request.body));
      return make('instance', send);
    },
  };
}
