import { implement } from '@orpc/server';
import { contract } from '../../app/contract/api.ts';
import type { PickRequest } from '../../app/contract/documents.ts';
import type { Frame } from '../../app/contract/window.ts';
import { maskReply, presenters } from './presenting.ts';
import { toRpcError } from './rpc-errors.ts';
import type { Workbench } from './workbench.ts';

/** What only a window of the desktop can do. */
export interface NativeWindow {
  pickPath(request: PickRequest): Promise<string | null>;
  show(frame: Frame): void;
  reveal(): void;
  quit(): void;
}

/** What a host knows about one connected window. */
export interface Caller {
  workbench: Workbench;
  closed: AbortSignal;
  native?: NativeWindow;
}

// These start no other program, so the editor is there before the login shell has answered.
const SELF_CONTAINED =
  /^(?:info|editorSchema|preview|decode|(?:window|draft|files|presets|presenter)\.\w+|runs\.list)$/;

/** What every call of the contract is built from. */
export const api = implement(contract)
  .$context<Caller>()
  .use(async ({ context: { workbench, closed }, signal, path, next }, input) => {
    if (!SELF_CONTAINED.test(path.join('.'))) await workbench.environment;
    const { home, runs, keeper, logs, terminals, previews } = workbench;
    try {
      const result = await next({
        context: { home, runs, keeper, logs, terminals, previews, signal: signal ?? closed },
      });
      // Looked up only now, because a long poll may have begun before presenter mode did.
      const presenter = presenters.get(closed);
      if (!presenter) return result;
      return { ...result, output: await maskReply(presenter, result.output, { path, input, runs }) };
    } catch (error) {
      const failure = toRpcError(error);
      failure.message = presenters.get(closed)?.mask(failure.message) ?? failure.message;
      throw failure;
    }
  });
