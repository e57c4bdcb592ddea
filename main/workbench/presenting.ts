// Presenter mode masks replies on their way out, so that a pane or a call that is added later is covered too.
import type { UserData } from '../../app/delivery/assemble.ts';
import type { Presenter } from '../teach/presenter.ts';
import type { OpenRuns } from './open-runs.ts';

/** By the signal that stands for a window's connection. */
export const presenters = new WeakMap<AbortSignal, Presenter>();

// The window saves or sends back what these give, so stars would end up in a file or a launch.
// It keeps them out of sight itself.
const UNMASKED =
  /^(?:info|editorSchema|decode|(?:draft|files|accounts|presets|presenter|lessons|terminal)\.\w+|runs\.(?:files|sshCommand)|clouds\.(?:catalog|strays)|fleets\.(?:bakedImages|browse))$/;

interface Call {
  path: readonly string[];
  input: unknown;
  runs: OpenRuns;
}

export async function maskReply<Reply>(presenter: Presenter, reply: Reply, call: Call): Promise<Reply> {
  const input = (call.input ?? {}) as { id?: string; ids?: string[]; userData?: UserData; view?: string };
  // The whole wire value goes to the clipboard, and is never shown.
  if (UNMASKED.test(call.path.join('.')) || input.view === 'whole-wire') return reply;
  if (input.userData) presenter.learnDocument(input.userData);
  for (const id of input.ids ?? (input.id ? [input.id] : [])) {
    // The call may have been the one that deleted it.
    const recording = await call.runs.recording(id).catch(() => null);
    if (recording) await presenter.learnRun(recording);
    // A fleet's view quotes its members' causes, and a watched host's user-data is in its own recording only.
    for (const member of call.path[1] === 'follow' ? (recording?.state.members ?? []) : [])
      await call.runs.recording(member.id).then(
        (other) => presenter.learnRun(other),
        () => {},
      );
  }
  return presenter.mask(reply);
}
