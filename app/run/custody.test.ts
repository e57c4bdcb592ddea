import { expect, test } from 'vitest';
import { chainOfCustody, describeChain, firstBrokenHop } from './custody.ts';
import type { Delivery, HopReport } from './events.ts';

type Status = Delivery['status'];

const SENT = { bytes: 40, sha256: 'a'.repeat(64) };
const HELD = {
  verified: SENT,
  altered: { bytes: 56, sha256: 'b'.repeat(64) },
  missing: { bytes: 0, sha256: 'e'.repeat(64) },
  unverified: null,
};

function known(request: Status, provider: Status, guest: Status) {
  const hops: HopReport[] = [
    { hop: 'request', of: 'user-data', status: request, held: HELD[request] },
    { hop: 'provider', of: 'user-data', status: provider, held: HELD[provider] },
  ];
  return {
    sent: SENT,
    hops,
    startupScript: null,
    delivery: { status: guest, message: '', sent: SENT, held: HELD[guest] },
  };
}

test.for<[Status, Status, Status, string | null]>([
  ['verified', 'verified', 'verified', null],
  ['altered', 'altered', 'altered', 'request'],
  ['verified', 'missing', 'missing', 'provider'],
  ['verified', 'verified', 'missing', 'guest'],
  ['verified', 'unverified', 'altered', 'guest'],
  ['verified', 'unverified', 'unverified', null],
])('request %s, provider %s and guest %s: the broken hop is %s', ([request, provider, guest, broken]) => {
  expect(firstBrokenHop(chainOfCustody(known(request, provider, guest)))).toBe(broken);
});

test('an API that shows no copy is not blamed where the guest has it', () => {
  const chain = chainOfCustody(known('verified', 'missing', 'verified'));
  expect(chain[2]).toEqual({ hop: 'provider', status: 'unverified', bytes: null, sha256: null });
  expect(firstBrokenHop(chain)).toBeNull();
});

test("a startup script has a chain of its own, which the user-data's delivery does not vouch for", () => {
  const state = known('verified', 'verified', 'verified');
  expect(chainOfCustody(state, 'startup-script')).toEqual([]);
  state.hops.push({ hop: 'provider', of: 'startup-script', status: 'missing', held: HELD.missing });
  const chain = chainOfCustody({ ...state, startupScript: SENT }, 'startup-script');
  expect(chain.map(({ hop, status }) => `${hop} ${status}`)).toEqual([
    'editor verified',
    'provider missing',
    'guest unverified',
  ]);
  expect(firstBrokenHop(chainOfCustody(state))).toBeNull();
});

test('its description tells nothing from not read', () => {
  expect(describeChain(chainOfCustody(known('verified', 'unverified', 'missing'))).split('\n')).toEqual([
    expect.stringMatching(/^editor: +40 \w+, SHA-256 a{16}…$/),
    expect.stringMatching(/^request: +40 /),
    'provider: not read',
    expect.stringMatching(/^guest: +0 \w+$/),
  ]);
});
