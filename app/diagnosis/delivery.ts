import { currentBoots } from '../run/boots.ts';
import { chainOfCustody, describeChain, firstBrokenHop } from '../run/custody.ts';
import type { Hop } from '../run/custody.ts';
import type { RunState } from '../run/fold.ts';
import { cause, note } from './observation.ts';
import type { Details, Observation } from './observation.ts';
import type { Source } from './source.ts';
import { hasOnlyStartupScript } from './startup-script.ts';

const FIND_THE_LOSS =
  'Follow the value from your file to the API call: a variable that rendered to nothing, the wrong field, or a launch template version without it.';

/** Whether the user-data arrived, and whether there was anything in it. */
export function observeDelivery(state: RunState, source: Source): Observation[] {
  const { delivery, sent, allowEmpty } = state;
  const read = currentBoots(state, 'cloud-init').find(({ userDataRead }) => userDataRead)?.userDataRead;
  const emptyRead: Details =
    read?.bytes === 0 ? { evidence: read.text, log: { source: 'cloud-init', line: read.line } } : {};

  const loss = findLoss(state);
  if (loss) return [loss];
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
  if (hasOnlyStartupScript(state)) return [];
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

/** On a cloud, the hops on the way say where it went wrong. */
function findLoss(state: RunState): Observation | null {
  const { delivery, hops } = state;
  if (hops.length === 0 || (delivery?.status !== 'missing' && delivery?.status !== 'altered')) return null;
  const chain = chainOfCustody(state);
  const { where, fix } = describeLoss(chain);
  return cause(`user-data-${delivery.status}`, `${delivery.message} ${where}`, {
    evidence: describeChain(chain),
    fix,
  });
}

function describeLoss(chain: Hop[]): { where: string; fix: string } {
  const tell = 'The request was right, so tell the provider. Another size or image may carry it.';
  const broken = firstBrokenHop(chain);
  if (broken === 'request')
    return {
      where: 'It went wrong between the editor and the request.',
      fix: 'That is a bug in Firstboot. Please report it.',
    };
  if (broken === 'provider')
    return {
      where:
        "It went wrong at the provider: the request held it intact, and the provider's own copy does not.",
      fix: tell,
    };
  return chain.some(({ hop, status }) => hop === 'provider' && status === 'verified')
    ? {
        where: "It went wrong between the provider and the guest: the provider's own copy is intact.",
        fix: "Check that the image's cloud-init has this provider's datasource, and was cleaned before the image was made.",
      }
    : {
        where:
          'It went wrong between the request, which held it intact, and the guest. The provider shows no copy of its own.',
        fix: tell,
      };
}
