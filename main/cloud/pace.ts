import pThrottle from 'p-throttle';

export interface Pace {
  pollMs: number;
  /** For one request's answer. */
  requestMs: number;
  /** How long after a create was asked for its resource may still turn up. */
  doubtMs: number;
  /** For a create or a destroy to come to its end. */
  patienceMs: number;
  /** The first pause before a retry. Each further one doubles it. */
  backoffMs: number;
}

const CLOUD: Pace = {
  pollMs: 3000,
  requestMs: 60_000,
  doubtMs: 180_000,
  patienceMs: 900_000,
  backoffMs: 1000,
};
const EMULATOR: Pace = { pollMs: 100, requestMs: 5000, doubtMs: 6000, patienceMs: 20_000, backoffMs: 50 };

export function isLoopback(host: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/.test(host);
}

/**
 * Requests per `interval` in ms. Each leaves room for the user's other tools, and for twice as many in a burst,
 * which the throttle allows after a lull. The intervals are short, so that no call waits for minutes.
 */
const RATES = {
  // 5,000 an hour, which is tighter than its 250 a minute.
  digitalocean: { limit: 40, interval: 30_000 },
  // 30 a second.
  vultr: { limit: 12, interval: 1000 },
  // Taken to be 600 reads and 120 writes a minute.
  'ionos-read': { limit: 8, interval: 1000 },
  'ionos-write': { limit: 15, interval: 10_000 },
  // 1,500 a minute for each class of method.
  google: { limit: 20, interval: 1000 },
  // Token buckets in each region, refilled with 20 a second for reads, and taken to get 5 for writes and 2 for launches.
  'ec2-read': { limit: 10, interval: 1000 },
  'ec2-write': { limit: 4, interval: 1000 },
  'ec2-launch': { limit: 2, interval: 1000 },
  // Auto Scaling and the other services have buckets too, for which no figure is known.
  'aws-other': { limit: 4, interval: 1000 },
};
export type Rate = keyof typeof RATES;

/** An endpoint on this machine has no rate limit and nothing to catch up with, unless a benchmark says so. */
function isEmulator(endpoint: string): boolean {
  return isLoopback(new URL(endpoint).hostname) && process.env['FIRSTBOOT_PACE'] !== 'cloud';
}

export function paceFor(endpoint: string): Pace {
  return isEmulator(endpoint) ? EMULATOR : CLOUD;
}

/** Resolves when a request may be sent. Each `scope`, such as a region, has an allowance of its own. */
export type Limiter = (rate: Rate, scope?: string) => Promise<void>;

/** One for each connected account. It has a timer only while a request waits. */
export function limiterFor(endpoint: string): Limiter {
  if (isEmulator(endpoint)) return async () => {};
  const turns = new Map<string, () => Promise<void>>();
  return (rate, scope = '') => {
    const key = `${rate} ${scope}`;
    const turn = turns.get(key) ?? pThrottle({ ...RATES[rate], strict: true })(async () => {});
    turns.set(key, turn);
    return turn();
  };
}
