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

/** An endpoint on this machine is an emulator, which has no rate limit and nothing to catch up with. */
export function paceFor(endpoint: string): Pace {
  return isLoopback(new URL(endpoint).hostname) ? EMULATOR : CLOUD;
}
