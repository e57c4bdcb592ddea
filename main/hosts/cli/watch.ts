import { waitSchema } from '../../../app/contract/launch.ts';
import { worstVerdict } from '../../../app/contract/verdicts.ts';
import { toText } from '../../../app/userdata/bytes.ts';
import { readInputs } from '../../inputs/read-input.ts';
import type { ActiveRun } from '../../runs/active-run.ts';
import { prepareAttach } from '../../runs/attach.ts';
import type { PreparedAttach } from '../../runs/attach.ts';
import { filesOfRun } from '../../runs/run-files.ts';
import type { AskPassphrase } from '../../ssh/identities.ts';
import { findHome } from '../../store/home.ts';
import type { Recording } from '../../store/recording.ts';
import { askSecret } from './ask.ts';
import type { VariableFlags, WaitFlags } from './options.ts';
import { indented, print, printJson } from './output.ts';
import { exitCodeOf, outcomeOf, printRun, runAsJson } from './report.ts';
import { untilSignal } from './signals.ts';
import { toOptions, waitForRun } from './waiting.ts';

interface Flags extends WaitFlags, VariableFlags {
  identity?: string;
  port?: number;
  config?: string;
  expect?: string;
  showUserData?: boolean;
}

export async function run(destinations: string[], flags: Flags): Promise<number> {
  const hosts = await prepareAll(destinations, flags);
  const recordings = await untilSignal((signal) => watchAll(hosts, flags, signal));
  const verdict = worstVerdict(recordings.map(({ state }) => outcomeOf(state).verdict));

  // A CI log is no place for user-data, which often holds secrets.
  const showsUserData = !flags.expect && (flags.showUserData ?? (process.stdout.isTTY && !flags.json));
  const heldBy = (recording: Recording): string | undefined => {
    const [held] = showsUserData ? filesOfRun(recording) : [];
    return held && toText(held.bytes);
  };
  if (flags.json) {
    printJson({
      verdict,
      runs: recordings.map((recording) => ({ ...runAsJson(recording.state), userData: heldBy(recording) })),
    });
  } else {
    for (const recording of recordings) {
      printRun(recording.state);
      const held = heldBy(recording)?.trimEnd();
      if (held) print('  The guest holds:\n', indented(held, '    │ '));
    }
  }
  return exitCodeOf(verdict, flags.failOn);
}

async function prepareAll(destinations: string[], flags: Flags): Promise<PreparedAttach[]> {
  const expected = flags.expect === undefined ? undefined : await readInputs([flags.expect], flags.var ?? {});
  const common = {
    expected,
    options: toOptions(waitSchema, flags, expected?.checks ?? []),
    port: flags.port,
    keyFile: flags.identity,
    configFile: flags.config,
    askPassphrase: passphraseAsker(),
  };
  const hosts: PreparedAttach[] = [];
  for (const destination of destinations)
    hosts.push(await prepareAttach(findHome(), { ...common, destination }));
  return hosts;
}

async function watchAll(hosts: PreparedAttach[], flags: Flags, signal: AbortSignal): Promise<Recording[]> {
  const runs: ActiveRun[] = [];
  const waits = hosts.map(async (host, index) => {
    const started = (runs[index] = await host.start());
    await waitForRun(started, flags, hosts.length > 1 ? `${started.recording.state.name} ` : '', signal);
  });
  // One host's error must not leave the others half recorded.
  await Promise.allSettled(waits);
  await Promise.all(waits);
  if (runs.some(({ recording }) => !recording.state.outcome)) signal.throwIfAborted();
  return runs.map(({ recording }) => recording);
}

/** Asks once for each key, however many hosts use it. */
function passphraseAsker(): AskPassphrase {
  const answers = new Map<string, string>();
  return async (keyFile) => {
    const known = process.env['FIRSTBOOT_KEY_PASSPHRASE'] ?? answers.get(keyFile);
    if (known !== undefined || !process.stdin.isTTY) return known;
    const answer = await askSecret(`Passphrase for ${keyFile}:`);
    if (answer !== undefined) answers.set(keyFile, answer);
    return answer;
  };
}
