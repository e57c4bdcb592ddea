import { isUtf8 } from 'node:buffer';
import type { GzipMode } from '../../../app/contract/launch-terms.ts';
import { CARRIERS } from '../../../app/delivery/carriers.ts';
import type { CarrierId } from '../../../app/delivery/carriers.ts';
import { encode, requireSendable } from '../../../app/delivery/encode.ts';
import type { Encoded } from '../../../app/delivery/encode.ts';
import { asBuffer, sha256 } from '../../../app/userdata/bytes.ts';
import { readInputs } from '../../inputs/read-input.ts';
import type { JsonFlag, VariableFlags } from './options.ts';
import { printBytes, printJson, say } from './output.ts';
import { saySteps } from './steps.ts';

interface Flags extends JsonFlag, VariableFlags {
  provider: CarrierId;
  gzip: GzipMode;
  verbatim?: boolean;
  allowEmpty?: boolean;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  const userData = await readInputs(paths, flags.var ?? {});
  const encoded = await encode(userData, flags.provider, {
    ...flags,
    allowEmpty: flags.allowEmpty || flags.verbatim,
  });
  requireSendable(encoded);
  if (flags.json) {
    printJson(describe(encoded, flags.provider));
    return 0;
  }
  saySteps(encoded.steps);
  for (const [name, value] of Object.entries(encoded.extraFields))
    say(`Send ${name}=${value} beside it, or the guest will not decode it.`);
  printBytes(encoded.wire);
  return 0;
}

function describe({ wire, payload, steps, extraFields, countedBytes }: Encoded, provider: CarrierId): object {
  const { field, limit } = CARRIERS[provider];
  // Only the sandbox takes raw bytes, which JSON cannot hold.
  const wireEncoding = isUtf8(wire) ? 'utf-8' : 'base64';
  return {
    provider,
    field,
    wire: asBuffer(wire).toString(wireEncoding),
    wireEncoding,
    bytes: wire.length,
    sha256: sha256(wire),
    extraFields,
    payload: { bytes: payload.length, sha256: sha256(payload) },
    limit:
      typeof limit === 'string'
        ? { status: limit, bytes: null, used: countedBytes }
        : { status: 'known', bytes: limit.bytes, used: countedBytes },
    steps,
  };
}
