/** `usage`: the request makes no sense. `refused`: bad input, nothing was created. `provider`: the world said no. */
export type FaultKind = 'usage' | 'refused' | 'provider';

/** A failure that the user can act on. Any other error is a bug in Firstboot. */
export class FirstbootError extends Error {
  readonly kind: FaultKind;
  readonly code: string;

  constructor(kind: FaultKind, code: string, message: string) {
    super(message);
    this.kind = kind;
    this.code = code;
  }
}

export function refused(code: string, message: string): FirstbootError {
  return new FirstbootError('refused', code, message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
