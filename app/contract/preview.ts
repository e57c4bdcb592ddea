import { z } from 'zod';
import type { MergedCloudConfig } from '../cloud-config/merge.ts';
import { CARRIER_IDS } from '../delivery/carriers.ts';
import type { CarrierId } from '../delivery/carriers.ts';
import type { Encoded } from '../delivery/encode.ts';
import type { Finding } from '../lint/finding.ts';
import { TARGET_IDS } from '../lint/targets.ts';
import { GZIP_MODES } from './launch-terms.ts';
import { userDataSchema } from './project.ts';

export const previewRequestSchema = z.object({
  userData: userDataSchema,
  provider: z.enum(CARRIER_IDS),
  target: z.enum(TARGET_IDS).optional(),
  gzip: z.enum(GZIP_MODES),
  verbatim: z.boolean(),
  trace: z.boolean(),
  /** Only what is on show is worked out, because this runs at every keystroke. */
  view: z.enum(['wire', 'whole-wire', 'request', 'guest', 'clouds']),
});
export type PreviewRequest = z.output<typeof previewRequestSchema>;

export type Measure = Pick<Encoded, 'steps' | 'countedBytes' | 'refusal'> & { provider: CarrierId };

export interface WireView extends Measure, Pick<Encoded, 'extraFields'> {
  field: string;
  /** Base64 if the wire value is not text. */
  text: string;
  isText: boolean;
  isCut: boolean;
  bytes: number;
  sha256: string;
  /** What the guest should store. */
  payload: { bytes: number; sha256: string };
}

export interface GuestView extends Omit<MergedCloudConfig, 'value'> {
  parts: { name: string; type: string; bytes: number; file: string; line: number }[];
}

export function emptyPreview(): Preview {
  return { findings: [], variables: [], failure: null, wire: null, guest: null, clouds: null };
}

export interface Preview {
  findings: Finding[];
  /** The variables that the parts use, set or not. */
  variables: string[];
  /** Why there is no wire value. */
  failure: string | null;
  wire: WireView | null;
  guest: GuestView | null;
  clouds: Measure[] | null;
}
