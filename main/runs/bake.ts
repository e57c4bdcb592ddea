import { FirstbootError, messageOf } from '../../app/errors.ts';
import type { Baker } from '../providers/provider.ts';
import { connect } from '../ssh/connection.ts';
import { quote } from '../../app/userdata/quote.ts';
import { asRoot, runCommand } from '../ssh/run-command.ts';
import type { Ledger } from '../store/ledger.ts';
import type { Drive } from './active-run.ts';
import { launchedTarget } from './launched-target.ts';
import { addNote, announceWait } from './watch-context.ts';

// `cloud-init clean` also takes the per-boot scripts and the record of what runs once ever, which are meant to stay.
const CLEAN = `set -e
if command -v cloud-init >/dev/null; then
  kept=$(mktemp -d)
  for name in scripts sem; do [ ! -e /var/lib/cloud/$name ] || mv /var/lib/cloud/$name "$kept"; done
  cloud-init clean --logs --seed
  for folder in "$kept"/*; do [ ! -e "$folder" ] || mv "$folder" /var/lib/cloud/; done
  rmdir "$kept"
fi
umount /etc/machine-id 2>/dev/null || true
: >/etc/machine-id
rm -rf /var/lib/dbus/machine-id /var/lib/systemd/random-seed /etc/ssh/ssh_host_* /var/log/journal/*
cut -d: -f6 /etc/passwd | sort -u | while read -r home; do
  file=$home/.ssh/authorized_keys
  [ ! -f "$file" ] || { rest=$(grep -vF -- "$key" "$file" || true); printf '%s\\n' "$rest" >"$file"; }
done
sync`;

/** Makes an image of a builder that is ready, less all that tells of this one instance. */
export async function bakeIfReady(
  ledger: Ledger,
  publicKey: string,
  baker: Baker,
  { recording, stop }: Drive,
): Promise<void> {
  if (recording.state.outcome?.verdict !== 'ready')
    return addNote(recording, 'not-baked', 'No image was made, because the builder is not ready.');
  try {
    announceWait(
      recording,
      'bake',
      "Removing cloud-init's state, the machine id, the host keys and the launch key.",
    );
    await clean(ledger, publicKey.split(' ')[1] ?? publicKey, stop);
    const baked = await baker(ledger, (message) => announceWait(recording, 'bake', message), stop);
    recording.append({ type: 'baked', ...baked });
  } catch (error) {
    addNote(recording, 'not-baked', `The bake did not finish: ${messageOf(error)}`);
    throw error;
  }
}

async function clean(ledger: Ledger, key: string, stop: AbortSignal): Promise<void> {
  const failure = (reason: string): FirstbootError =>
    new FirstbootError(
      'provider',
      'bake-failed',
      `The builder could not be cleaned, so no image was made: ${reason}`,
    );
  const ending = new AbortController();
  try {
    const connection = await connect(await launchedTarget(ledger), AbortSignal.any([stop, ending.signal]));
    const { exitCode, output } = await runCommand(connection, asRoot(`key=${quote(key)}\n${CLEAN}`));
    if (exitCode !== 0) throw new Error(output);
  } catch (error) {
    stop.throwIfAborted();
    throw failure(messageOf(error));
  } finally {
    ending.abort();
  }
}
