import type { StandardRPCCustomJsonSerializer } from '@orpc/client/standard';

// The numbers below this one are oRPC's own.
const FIRST_FREE_TYPE = 21;

/** Without it, oRPC silently turns bytes into an object. Each end brings its own quickest base64. */
export function bytesSerializer(
  serialize: (bytes: Uint8Array) => string,
  deserialize: (base64: string) => Uint8Array,
): StandardRPCCustomJsonSerializer {
  return { type: FIRST_FREE_TYPE, condition: (value) => value instanceof Uint8Array, serialize, deserialize };
}
