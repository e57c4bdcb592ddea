import type { GuestShell } from './guest-shell.ts';

const UNIT = 'google-startup-scripts.service';
const READ_BYTES = 4 * 1024 * 1024;

/** Null if this boot does not run it. `running` includes waiting for its turn. */
export async function readStartupUnit(shell: GuestShell): Promise<'running' | 'ended' | null> {
  // The unit goes back to inactive when it ends, so only the time of its exit tells "over" from "not yet".
  // The journal is written behind the unit's back, and may lack the last lines until it is synced.
  const reply = await shell.text(`
    for folder in /etc /lib /usr/lib; do
      [ -e $folder/systemd/system/${UNIT} ] || continue
      echo "System=$(systemctl is-system-running)"
      systemctl show --property=ActiveState,ExecMainExitTimestampMonotonic,Job ${UNIT}
      journalctl --sync
      break
    done`);
  if (reply === '') return null;
  if (/^ActiveState=activating|^Job=\d/m.test(reply)) return 'running';
  if (/^ExecMainExitTimestampMonotonic=[1-9]|^ActiveState=(?:active|failed)/m.test(reply)) return 'ended';
  return /^System=(?:running|degraded)/m.test(reply) && /^ActiveState=/m.test(reply) ? null : 'running';
}

export async function readStartupJournal(
  shell: GuestShell,
  offset: number,
): Promise<{ bytes: Buffer; isCut: boolean }> {
  const bytes = await shell.run(
    `journalctl --boot --no-pager --quiet --all --output=cat --unit=${UNIT} | tail -c +${offset + 1} | head -c ${READ_BYTES}`,
  );
  return { bytes, isCut: bytes.length === READ_BYTES };
}
