import { currentBoots } from '../run/boots.ts';
import type { RunState } from '../run/fold.ts';
import { cause, note } from './observation.ts';
import type { Details, Observation } from './observation.ts';
import type { Source } from './source.ts';

const FIND_THE_LOSS =
  'Follow the value from your file to the API call: a variable that rendered to nothing, the wrong field, or a launch template version without it.';

/** Whether the user-data arrived, and whether there was anything in it. */
export function observeDelivery(state: RunState, source: Source): Observation[] {
  const { delivery, sent, allowEmpty } = state;
  const read = currentBoots(state, 'cloud-init').find(({ userDataRead }) => userDataRead)?.userDataRead;
  const emptyRead: Details =
    read?.bytes === 0 ? { evidence: read.text, log: { source: 'cloud-init', line: read.line } } : {};

  if (delivery?.status === 'missing')
    return [cause('user-data-missing', delivery.message, { ...emptyRead, fix: FIND_THE_LOSS })];
  if (delivery?.status === 'altered') {
    const evidence = `sent: SHA-256 ${delivery.sent?.sha256}\nheld: SHA-256 ${delivery.held?.sha256}`;
    const fix =
      'Carry the user-data as bytes and encode it exactly once. `firstboot encode` prints the value that the API needs.';
    return [cause('user-data-altered', delivery.message, { evidence, fix })];
  }

  const holdsNothing = delivery?.held ? delivery.held.bytes === 0 || source.isBlank : read?.bytes === 0;
  // Without cloud-init there is no copy to look at, and that has a cause of its own.
  if (!holdsNothing || /absent|disabled/.test(state.cloudInit.presence)) return [];
  if (sent && !source.isBlank) {
    const message = 'cloud-init read 0 bytes of user-data: it was dropped on the way.';
    return [cause('user-data-missing', message, { ...emptyRead, fix: FIND_THE_LOSS })];
  }
  if (allowEmpty) return [note('no-user-data', 'The guest got no user-data, which was allowed.', emptyRead)];
  if (sent) {
    const fix = 'A variable that rendered to nothing looks like this. If it is meant, pass --allow-empty.';
    const details = { ...emptyRead, file: source.firstFile, fix };
    return [cause('user-data-empty', 'The user-data is empty, so nothing was set up.', details)];
  }
  const message = `The guest got ${delivery?.held?.bytes ? 'only white space as' : '0 bytes of'} user-data, so cloud-init had nothing of yours to run.`;
  return [
    cause('no-user-data', message, {
      ...emptyRead,
      fix: `${FIND_THE_LOSS} If none is meant, pass --allow-empty.`,
    }),
  ];
}
