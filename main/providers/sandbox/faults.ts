import type { Fault } from '../../../app/contract/launch.ts';
import { toBytes, toText } from '../../../app/userdata/bytes.ts';
import { base64, gzip, plainOrGzip } from '../../../app/userdata/encodings.ts';

/** Damages user-data on its way to the guest, as real tools have. */
export function applyFault(payload: Uint8Array, fault: Fault | undefined): Uint8Array {
  const content = plainOrGzip(payload);
  switch (fault) {
    case undefined:
      return payload;
    case 'drop':
      return new Uint8Array();
    case 'double-base64':
      return base64(content).bytes;
    case 'utf8-mangle':
      return toBytes(toText((content.form === 'gzip' ? content : gzip(content)).bytes));
  }
}
