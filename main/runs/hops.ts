import { STARTUP_SCRIPT_TYPE } from '../../app/contract/launch-terms.ts';
import { compareDelivery } from '../../app/run/compare-delivery.ts';
import type { Carried, HopReport } from '../../app/run/events.ts';
import { fromStoredBytes } from '../../app/run/stored-files.ts';
import type { CarriedBytes } from '../cloud/cloud.ts';
import type { Recording } from '../store/recording.ts';

/** Holds what a station on the way to the guest has against what was sent. Null if it could not be read. */
export async function recordHop(
  recording: Recording,
  hop: HopReport['hop'],
  carried: CarriedBytes | null,
): Promise<void> {
  const { payload, files } = recording.start;
  const sent: [Carried, string | null | undefined][] = [
    ['user-data', payload],
    ['startup-script', files.find(({ type }) => type === STARTUP_SCRIPT_TYPE)?.data],
  ];
  for (const [of, data] of sent) {
    if (typeof data !== 'string') continue;
    const { status, held } = await compareDelivery(fromStoredBytes(data), carried?.[of] ?? null);
    recording.append({ type: 'hop', hop, of, status, held });
  }
}
