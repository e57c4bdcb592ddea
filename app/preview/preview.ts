import { isUtf8 } from 'node:buffer';
import { mergeCloudConfigs } from '../cloud-config/merge.ts';
import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import { emptyPreview } from '../contract/preview.ts';
import type { GuestView, Measure, Preview, PreviewRequest, WireView } from '../contract/preview.ts';
import { CARRIERS, CARRIER_IDS } from '../delivery/carriers.ts';
import type { CarrierId } from '../delivery/carriers.ts';
import { encode } from '../delivery/encode.ts';
import type { Encoded } from '../delivery/encode.ts';
import { FirstbootError } from '../errors.ts';
import { checkUserData, refusalAsFindings } from '../project/check.ts';
import { fillVariables } from '../project/variables.ts';
import { fingerprint } from '../run/compare-delivery.ts';
import { asBuffer } from '../userdata/bytes.ts';
import { guestName, readParts } from '../userdata/parts.ts';
import type { Part } from '../userdata/parts.ts';
import { inSavedFile } from '../userdata/source.ts';

const SHOWN_BYTES = 8192;

/** Whatever stops the encoding is a `failure`, beside as much as could be worked out before it. */
export async function buildPreview(request: PreviewRequest): Promise<Preview> {
  const { userData, provider, target, view } = request;
  const preview = emptyPreview();
  try {
    preview.variables = [...new Set(userData.files.flatMap((file) => fillVariables(file, {}).used))];
    preview.findings = await checkUserData(userData, target, provider);

    const encoded = await encode(userData, provider, request);
    preview.findings.push(...refusalAsFindings(encoded.refusal, userData.files[0]?.name ?? ''));
    preview.wire = describeWire(encoded, provider, view === 'whole-wire' ? Infinity : SHOWN_BYTES);
    if (view === 'guest') preview.guest = await describeGuest(encoded);
    if (view === 'clouds') {
      preview.clouds = await Promise.all(
        CARRIER_IDS.map(async (id) => measure(await encode(userData, id, request), id)),
      );
    }
  } catch (error) {
    if (!(error instanceof FirstbootError)) throw error;
    preview.failure = error.message;
  }
  return preview;
}

function measure({ steps, countedBytes, refusal }: Encoded, provider: CarrierId): Measure {
  return { provider, steps, countedBytes, refusal };
}

function describeWire(encoded: Encoded, provider: CarrierId, shownBytes: number): WireView {
  const { wire, payload, extraFields, hasUserData } = encoded;
  const isText = isUtf8(wire);
  return {
    ...measure(encoded, provider),
    ...fingerprint(wire),
    field: hasUserData ? CARRIERS[provider].field : 'metadata startup-script',
    extraFields,
    text: asBuffer(wire).toString(isText ? 'utf8' : 'base64', 0, Math.min(wire.length, shownBytes)),
    isText,
    isCut: wire.length > shownBytes,
    payload: fingerprint(payload),
  };
}

async function describeGuest({ files }: Encoded): Promise<GuestView> {
  const parts: Part[] = [];
  for (const file of files) parts.push(...(await readParts(file)));
  const { yaml, overwritten, notes } = mergeCloudConfigs(parts);
  const savedLine = (file: string, line: number): number => inSavedFile({ file, line }, files).line;
  return {
    yaml,
    notes,
    overwritten: overwritten.map((loss) => ({
      ...loss,
      line: savedLine(loss.file, loss.line),
      byLine: savedLine(loss.byFile, loss.byLine),
    })),
    parts: parts.map((part, index) => ({
      name: part.declaredType === STARTUP_SCRIPT_TYPE ? 'startup-script' : guestName(part, index),
      type: part.type,
      bytes: part.content.length,
      file: part.origin.file,
      line: savedLine(part.origin.file, part.origin.line),
    })),
  };
}
