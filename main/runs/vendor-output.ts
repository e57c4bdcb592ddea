// cloud-init's output log has no marks between scripts. The journal has the same lines, with their times.
import { Source } from '../../app/diagnosis/source.ts';
import { currentBoots } from '../../app/run/boots.ts';
import { findLines } from '../../app/run/find-lines.ts';
import type { GuestShell } from '../ssh/guest-shell.ts';
import type { Recording } from '../store/recording.ts';
import { filesOfRun } from './run-files.ts';

const MAX_READ_BYTES = 1024 * 1024;
// Each line of the output may be looked for in them.
const MAX_SCRIPT_BYTES = 64 * 1024;
const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
// A shorter line, such as "done", may stand in any script by chance.
const MIN_QUOTED_LENGTH = 8;

/** Says which lines of the output the provider's scripts printed. A line in doubt stays the user's. */
export async function markVendorOutput(shell: GuestShell, recording: Recording): Promise<void> {
  const { spans = [] } =
    currentBoots(recording.state, 'cloud-init').find((boot) => boot.hasRunVendorScript) ?? {};
  const vendor = spans.find(({ module }) => module === 'scripts_vendor');
  if (!vendor?.endedAt || recording.state.vendorOutput) return;

  // A line reaches the journal a moment late. Until the user's first script starts, it is still the vendor's.
  const source = await Source.read(filesOfRun(recording));
  const hasEarlierScripts =
    !source.isComplete ||
    source.parts.some(({ type }) => type.includes('-per-')) ||
    source.placeOfText((line) => line.includes('scripts/per-')).file !== null;
  const usersStart = hasEarlierScripts
    ? undefined
    : spans.find(({ module }) => module === 'scripts_user')?.startedAt;
  const [since, until] = [vendor.startedAt, usersStart ?? vendor.endedAt].map((time) =>
    (time / 1000).toFixed(3),
  );
  const printed = await shell.text(`
    journalctl --no-pager --quiet --all --output=cat --since=@${since} --until=@${until} \\
      _SYSTEMD_UNIT=cloud-final.service _SYSTEMD_UNIT=cloud-init-main.service | head -c ${MAX_READ_BYTES}`);
  const scripts = await shell.text(
    `cat /var/lib/cloud/instance/scripts/vendor/* 2>/dev/null | head -c ${MAX_SCRIPT_BYTES}`,
  );
  const isQuotedByVendorAlone = (line: string): boolean =>
    line.length >= MIN_QUOTED_LENGTH &&
    scripts.includes(line) &&
    source.placeOfText((users) => users.includes(line)).file === null;
  const output = (await recording.readLog('output', MAX_OUTPUT_BYTES)).toString();
  const range = findLines(output, printed, isQuotedByVendorAlone);
  if (range) recording.append({ type: 'vendor-output', ...range });
}
