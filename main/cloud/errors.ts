import { FirstbootError } from '../../app/errors.ts';

const ADVICE = {
  'bad-credentials':
    'The credentials are wrong, revoked or expired. Renew them, then test the account with "firstboot accounts test".',
  forbidden: 'The credentials lack a permission. docs/providers.md lists those that Firstboot needs.',
  quota:
    'A limit of the account is reached. Free something ("firstboot sweep --all" finds what Firstboot made), or ask the provider to raise it.',
  'no-capacity': 'That size cannot be had there just now. Choose another size or region, or try again later.',
  'rate-limited': 'The API takes no more requests for now. Try again in a few minutes.',
  'cloud-refused': '',
  'cloud-unanswered': "Check this machine's network and proxy, and the provider's status page.",
};
export type CloudFault = keyof typeof ADVICE;

const LONGEST_COMPLAINT = 600;

interface Circumstances {
  /** The request is known to have done nothing. After any other error of a create, that must be looked up. */
  isRefusal?: boolean;
  /** There is no such resource. */
  isMissing?: boolean;
  /** How long the API asks to be left alone. */
  pauseMs?: number | null;
  advice?: string | undefined;
}

export class CloudError extends FirstbootError {
  declare readonly code: CloudFault;
  readonly isRefusal: boolean;
  readonly isMissing: boolean;
  readonly pauseMs: number | null;

  constructor(code: CloudFault, complaint: string, circumstances: Circumstances = {}) {
    const { isRefusal = false, isMissing = false, pauseMs = null, advice = ADVICE[code] } = circumstances;
    super('provider', code, `${complaint.slice(0, LONGEST_COMPLAINT)}\n${advice}`.trim());
    this.isRefusal = isRefusal;
    this.isMissing = isMissing;
    this.pauseMs = pauseMs;
  }
}

export function nullIfGone(error: unknown): null {
  if (error instanceof CloudError && error.isMissing) return null;
  throw error;
}

/** For the clouds whose errors have a status and prose, but no code. */
export function guessFault(status: number, message: string): CloudFault {
  if (status === 401) return 'bad-credentials';
  if (status === 429) return 'rate-limited';
  if (/not available|unavailable in|capacity|sold out|out of stock|enough resources/i.test(message))
    return 'no-capacity';
  if (status >= 500) return 'cloud-unanswered';
  if (/quota|\blimits?\b|credit|funds/i.test(message)) return 'quota';
  return status === 403 ? 'forbidden' : 'cloud-refused';
}

/** APIs and libraries repeat what they were sent, and errors end up in recordings and in the window. */
export function withoutSecrets(text: string, secrets: Iterable<string | undefined>): string {
  let hidden = text;
  for (const secret of secrets) if (secret) hidden = hidden.replaceAll(secret, '***');
  return hidden;
}

/** For what is nice to have, such as a price: a provider's error gives `fallback`, and a bug still throws. */
export function ifCloudFails<Fallback>(fallback: Fallback): (error: unknown) => Fallback {
  return (error) => {
    if (error instanceof CloudError) return fallback;
    throw error;
  };
}

export function cannotCombine(message: string): FirstbootError {
  return new FirstbootError('usage', 'unsupported-choice', message);
}
