import { ORPCError, ValidationError } from '@orpc/server';
import { FirstbootError, messageOf } from '../../app/errors.ts';

/** oRPC hides the message of any error but its own. */
export function toRpcError(error: unknown): ORPCError<string, unknown> {
  if (error instanceof FirstbootError) return new ORPCError(error.code, { message: error.message });
  if (error instanceof ORPCError && error.cause instanceof ValidationError) {
    const complaints = error.cause.issues.map(({ path = [], message }) => {
      const field = path.findLast((key) => typeof key === 'string') ?? 'input';
      return `${field}: ${message}`;
    });
    return new ORPCError('usage', { message: complaints.slice(0, 3).join('\n') });
  }
  return new ORPCError('internal', { message: messageOf(error) });
}
