import { ORPCError, ValidationError } from '@orpc/server';
import { codeOf, explain } from '../store/system-errors.ts';

/** oRPC hides the message of any error but its own. */
export function toRpcError(error: unknown): ORPCError<string, unknown> {
  if (error instanceof ORPCError && error.cause instanceof ValidationError) {
    const complaints = error.cause.issues.map(({ path = [], message }) => {
      const field = path.findLast((key) => typeof key === 'string') ?? 'input';
      return `${field}: ${message}`;
    });
    return new ORPCError('usage', { message: complaints.slice(0, 3).join('\n') });
  }
  return new ORPCError(codeOf(error), { message: explain(error) });
}
