import { once } from 'node:events';
import { findHome } from '../../store/home.ts';
import { RENDERER_FOLDER } from '../../workbench/bundle.ts';
import { Workbench } from '../../workbench/workbench.ts';
import { serveWorkbench } from '../web/server.ts';
import type { Interrupted } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { print, printJson, say } from './output.ts';
import { remindIfLeft } from './reminder.ts';
import { untilSignal } from './signals.ts';

export function run(flags: JsonFlag & { port?: number }): Promise<number> {
  return untilSignal(async (signal) => {
    const workbench = new Workbench(findHome());
    try {
      const server = await serveWorkbench(workbench, RENDERER_FOLDER, flags.port ?? 0);
      if (flags.json) printJson({ url: server.url });
      else print('', server.url);
      say('Open this address in a browser. Whoever has it can act as you. Ctrl-C stops the server.');
      if (!signal.aborted) await once(signal, 'abort');
      await server.close();
    } finally {
      await workbench.close();
    }
    for (const listing of await workbench.runs.instances())
      await remindIfLeft(workbench.home, listing, listing.name);
    return (signal.reason as Interrupted).exitCode;
  });
}
