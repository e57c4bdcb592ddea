import { isUtf8 } from 'node:buffer';
import { formatBytes, plural } from '../contract/wording.ts';
import { refused } from '../errors.ts';
import { secretValues } from '../share/secret-variables.ts';
import { composeCompressedText } from '../userdata/compose.ts';
import { base64, gzip, plain } from '../userdata/encodings.ts';
import type { Gzip, Plain } from '../userdata/encodings.ts';
import type { SourceFile } from '../userdata/source.ts';
import { assemble, topLevelParts } from './assemble.ts';
import type { Assembly, UserData } from './assemble.ts';
import { CARRIERS } from './carriers.ts';
import type { Carrier, CarrierId } from './carriers.ts';
import { splitStartupScript, withAttachments } from './startup-script.ts';
import type { Step } from './steps.ts';

export interface EncodeOptions {
  gzip?: 'auto' | 'always' | 'never' | undefined;
  verbatim?: boolean | undefined;
  allowEmpty?: boolean | undefined;
  trace?: boolean | undefined;
}

export interface Encoded {
  /** The files after their repairs. */
  files: SourceFile[];
  steps: Step[];
  /** What the guest should store. */
  payload: Uint8Array;
  /** What goes into the provider's field. */
  wire: Uint8Array;
  /** Fields that must be sent beside it. */
  extraFields: Record<string, string>;
  /** The value for Google's `startup-script`. Its file is the last of `files`. */
  startupScript: Uint8Array | null;
  /** False if only a startup script is sent. */
  hasUserData: boolean;
  /** The values of the secret variables that were filled in. */
  secrets?: string[];
  /** The size as this provider measures it. */
  countedBytes: number;
  /** Why this must not be sent. The rest is filled in all the same, so that the preview can show it. */
  refusal: { code: 'empty-user-data' | 'over-limit' | 'not-text'; message: string } | null;
}

type Attempt = Omit<Encoded, 'files' | 'refusal' | 'startupScript' | 'hasUserData'>;

const LARGEST_PARTS_NAMED = 3;

/** The one way from files to a provider's field. The preview, `encode` and the launch all come through here. */
export async function encode(
  userData: UserData,
  provider: CarrierId,
  options: EncodeOptions = {},
): Promise<Encoded> {
  const secrets = secretValues(userData);
  return { ...(await encodeFiles(userData, provider, options)), ...(secrets.length > 0 && { secrets }) };
}

async function encodeFiles(
  userData: UserData,
  provider: CarrierId,
  options: EncodeOptions,
): Promise<Encoded> {
  const { rest, script } = splitStartupScript(userData, provider);
  if (!script) return encodeAssembly(await assemble(rest, options), provider, options);

  const own = await assemble({ ...rest, files: [script], attachments: [] }, { verbatim: options.verbatim });
  // It is never packed or wrapped: Google runs the value as it is.
  const { attachments = [] } = userData;
  const carries = attachments.length > 0 && !options.verbatim && isUtf8(own.files[0]?.bytes ?? script.bytes);
  const files = own.files.map((file) => ({
    ...(carries ? withAttachments(file, attachments) : file),
    type: script.type,
  }));
  const document = plain(files[0]?.bytes ?? new Uint8Array());
  const alone = await encodeAssembly({ ...own, files, document }, provider, { ...options, gzip: 'never' });
  const refusal = isUtf8(document.bytes)
    ? alone.refusal
    : {
        code: 'not-text' as const,
        message: `${script.name} is not UTF-8 text, which a startup script must be.`,
      };
  const step: Step = {
    id: 'startup-script',
    label: `Send ${script.name} as startup-script${carries ? `, with ${plural(attachments.length, 'file')} inside` : ''}`,
    bytes: document.bytes.length,
  };
  const common = { startupScript: document.bytes };
  if (rest.files.length === 0) {
    const sourceSteps = own.steps.filter(({ id }) => id !== 'multipart');
    return { ...alone, ...common, refusal, steps: [...sourceSteps, step], hasUserData: false };
  }
  const main = await encodeAssembly(await assemble(rest, options), provider, options);
  return {
    ...main,
    ...common,
    files: [...main.files, ...files],
    steps: [...main.steps, step],
    refusal: main.refusal ?? refusal,
  };
}

async function encodeAssembly(
  assembly: Assembly,
  provider: CarrierId,
  options: EncodeOptions,
): Promise<Encoded> {
  const carrier = CARRIERS[provider];
  const attempt = await chooseForm(assembly, carrier, options.gzip ?? 'auto');
  return {
    ...attempt,
    files: assembly.files,
    startupScript: null,
    hasUserData: true,
    refusal: await findRefusal(assembly, attempt, carrier, options),
  };
}

export function requireSendable({ refusal }: Encoded): void {
  if (refusal) throw refused(refusal.code, refusal.message);
}

async function chooseForm(
  assembly: Assembly,
  carrier: Carrier,
  mode: EncodeOptions['gzip'],
): Promise<Attempt> {
  const { document, steps, ownGzip } = assembly;
  const asItIs = toWire(document, steps, carrier);
  if (assembly.isVerbatim || document.form === 'gzip' || mode === 'never') return asItIs;

  if (ownGzip && carrier.binary !== 'never') {
    const untouched = toWire(ownGzip.document, ownGzip.steps, carrier);
    if (fits(untouched, carrier)) return untouched;
  }
  if (mode === 'auto' && fits(asItIs, carrier)) return asItIs;

  const isTextOnly = carrier.binary === 'never';
  const packed = isTextOnly ? composeCompressedText(await topLevelParts(assembly.files)) : gzip(document);
  const step: Step = isTextOnly
    ? { id: 'gzip-part', label: 'Compress into a text-safe MIME part', bytes: packed.bytes.length }
    : { id: 'gzip', label: 'Compress with gzip', bytes: packed.bytes.length };
  const compressed = toWire(packed, [...steps, step], carrier);
  return mode === 'always' || compressed.countedBytes < asItIs.countedBytes ? compressed : asItIs;
}

function toWire(payload: Plain | Gzip, steps: Step[], carrier: Carrier): Attempt {
  const guestDecodes = carrier.binary === 'base64-for-guest' && !isUtf8(payload.bytes);
  const wire = carrier.sends === 'base64' || guestDecodes ? base64(payload) : payload;
  const label = guestDecodes ? 'Encode as base64, which the guest undoes' : 'Encode as base64';
  const countsPayload = typeof carrier.limit === 'object' && carrier.limit.counts === 'payload';
  return {
    steps: wire.form === 'base64' ? [...steps, { id: 'base64', label, bytes: wire.bytes.length }] : steps,
    payload: payload.bytes,
    wire: wire.bytes,
    extraFields: guestDecodes ? { ...carrier.base64Flag } : {},
    countedBytes: (countsPayload ? payload : wire).bytes.length,
  };
}

function fits({ countedBytes }: Attempt, { limit }: Carrier): boolean {
  return typeof limit === 'string' || countedBytes <= limit.bytes;
}

async function findRefusal(
  assembly: Assembly,
  attempt: Attempt,
  carrier: Carrier,
  options: EncodeOptions,
): Promise<Encoded['refusal']> {
  if (assembly.blankFiles.length > 0 && !options.allowEmpty) {
    const verb = assembly.blankFiles.length > 1 ? 'are' : 'is';
    return {
      code: 'empty-user-data',
      message: `${assembly.blankFiles.join(', ')} ${verb} empty. A variable that rendered to nothing looks like this.`,
    };
  }
  if (carrier.binary === 'never' && !isUtf8(attempt.payload)) {
    return {
      code: 'not-text',
      message: `${carrier.label} carries only UTF-8 text intact, and this user-data is not UTF-8 text.`,
    };
  }
  if (typeof carrier.limit === 'string' || fits(attempt, carrier)) return null;

  const largest = (await topLevelParts(assembly.files))
    .toSorted((left, right) => right.content.length - left.content.length)
    .slice(0, LARGEST_PARTS_NAMED)
    .map(
      ({ origin, content }) =>
        `${origin.file}${origin.container === 'file' ? '' : `:${origin.line}`} (${formatBytes(content.length)})`,
    );
  const isCompressed = attempt.steps.some(({ id }) => id === 'gzip' || id === 'gzip-part');
  return {
    code: 'over-limit',
    message: `The user-data is ${formatBytes(attempt.countedBytes)}${isCompressed ? ' after compression' : ''}, and ${carrier.label} takes ${formatBytes(carrier.limit.bytes)}. Largest: ${largest.join(', ')}.`,
  };
}
