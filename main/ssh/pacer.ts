import type { LoginFailure } from '../../app/run/events.ts';

const LOCAL_RETRY_MS = 100;
const REMOTE_RETRY_MS = 2000;

// `ufw limit` blocks an address at its sixth connection in 30 s. One of the five is left for the user.
const FIREWALL_WINDOW_MS = 31_000;
const CONNECTIONS_PER_WINDOW = 4;

// sshd adds 5 s of penalty for each failed login, and shuts the address out once 15 s are outstanding.
const AFTER_DENIAL_MS = [300, 2000];
const AFTER_MANY_DENIALS_MS = 6000;

/** Spaces connection attempts so that neither sshd nor a firewall takes them for an attack. */
export class Pacer {
  private readonly isRemote: boolean;
  private attempts: number[] = [];
  private denials = 0;
  private notBefore = 0;

  constructor(isRemote: boolean) {
    this.isRemote = isRemote;
  }

  delayMs(now: number): number {
    const oldest = this.isRemote ? this.attempts.at(-CONNECTIONS_PER_WINDOW) : undefined;
    return Math.max(0, this.notBefore - now, oldest === undefined ? 0 : oldest + FIREWALL_WINDOW_MS - now);
  }

  /** `now` is when the attempt ended; `failure` is null if it worked. */
  record(now: number, failure: LoginFailure['reason'] | null): void {
    this.attempts = [...this.attempts, now].slice(-CONNECTIONS_PER_WINDOW);
    if (failure === null) return;
    const afterDenial = failure === 'denied' ? (AFTER_DENIAL_MS[this.denials++] ?? AFTER_MANY_DENIALS_MS) : 0;
    this.notBefore = now + Math.max(afterDenial, this.retryMs());
  }

  private retryMs(): number {
    if (!this.isRemote) return LOCAL_RETRY_MS;
    // Evenly spread once the first quick tries are spent, or the waits would come as one long gap.
    return this.attempts.length < 2 ? REMOTE_RETRY_MS : FIREWALL_WINDOW_MS / CONNECTIONS_PER_WINDOW;
  }
}
