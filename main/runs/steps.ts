import { posix } from 'node:path';
import { describeStep } from '../../app/contract/steps.ts';
import type { PostBootStep } from '../../app/contract/steps.ts';
import { fromStoredBytes } from '../../app/run/stored-files.ts';
import { ConnectionLost } from '../ssh/connection.ts';
import type { Connection } from '../ssh/connection.ts';
import { quote } from '../../app/userdata/quote.ts';
import { asRoot, runCommand } from '../ssh/run-command.ts';
import { logInAfresh } from './log-in.ts';
import { announceWait } from './watch-context.ts';
import type { Watch } from './watch-context.ts';

/** In order, up to the first that fails. One that was started is never started again, even after a crash. */
export async function runSteps(watch: Watch): Promise<void> {
  const { recording, options, guest, signal } = watch;
  const next = recording.state.steps.findIndex(({ result }) => result?.exitCode !== 0);
  if (next === -1 || recording.state.steps[next]?.result) return;
  announceWait(recording, 'steps', 'Waiting for its turn.');
  const release = await guest.takeTurn?.(signal);
  let connection: Connection | undefined;
  try {
    connection = await logInAfresh(watch, 'steps');
    for (const [index, step] of [...options.steps.entries()].slice(next)) {
      announceWait(recording, 'steps', describeStep(step));
      recording.append({ type: 'step', index, exitCode: null, output: '' });
      const result = await perform(connection, step, recording.state.login?.isPrivileged ?? false);
      recording.append({ type: 'step', index, ...result });
      if (result.exitCode !== 0) return;
    }
  } catch (error) {
    if (!(error instanceof ConnectionLost)) throw error;
    signal.throwIfAborted();
  } finally {
    connection?.close();
    release?.();
  }
}

/** As root where the login may, so that a step does the same once it is moved into the user-data. */
function perform(
  connection: Connection,
  step: PostBootStep,
  isPrivileged: boolean,
): ReturnType<typeof runCommand> {
  const inShell = (script: string): string => (isPrivileged ? asRoot(script) : `sh -c ${quote(script)}`);
  if (step.kind === 'run') return runCommand(connection, inShell(step.command));
  const bytes = fromStoredBytes(step.data);
  // A link that drops ends the input early, and half a file must not take the place of a whole one.
  const script = `set -e
    path=${quote(step.path)}
    [ ! -d "$path" ] || { echo "$path is a folder" >&2; exit 1; }
    mkdir -p ${quote(posix.dirname(step.path))}
    part=$(mktemp "$path.XXXXXX")
    trap 'rm -f "$part"' EXIT
    cat >"$part"
    [ "$(wc -c <"$part")" -eq ${bytes.length} ]
    chmod ${step.mode} "$part"
    mv -f "$part" "$path"`;
  return runCommand(connection, inShell(script), bytes);
}
