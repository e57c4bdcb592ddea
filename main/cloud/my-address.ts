import { isIPv4 } from 'node:net';
import { MY_ADDRESS } from '../../app/contract/launch-terms.ts';
import { FirstbootError } from '../../app/errors.ts';
import { cloudFetch, describeFailure } from './network.ts';

const TIMEOUT_MS = 10_000;

/** Puts this machine's public address in the place of `me`. Only a machine outside can tell what that is. */
export async function withMyAddress(ranges: string[]): Promise<string[]> {
  if (!ranges.includes(MY_ADDRESS)) return ranges;
  const service = process.env['FIRSTBOOT_ADDRESS_URL'] || 'https://checkip.amazonaws.com/';
  const failure = (reason: string): FirstbootError =>
    new FirstbootError(
      'provider',
      'address-unknown',
      `${service} did not tell this machine's address: ${reason}\nGive the address instead of "${MY_ADDRESS}".`,
    );
  const answer = await cloudFetch(service, { signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.text())
    .catch((error: unknown) => Promise.reject(failure(describeFailure(error).message)));
  if (!isIPv4(answer.trim())) throw failure('its answer is not an IPv4 address.');
  return ranges.map((range) => (range === MY_ADDRESS ? answer.trim() : range));
}
