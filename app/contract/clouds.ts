// What is chosen for a launch on a cloud, and what there is to choose from.
import { z } from 'zod';
import type { TargetId } from '../lint/targets.ts';
import { CLOUD_IDS, DEFAULT_TTL_SECONDS, MAX_TTL_SECONDS, MY_ADDRESS } from './launch-terms.ts';
import type { CloudId } from './launch-terms.ts';

export const userNameSchema = z.string().regex(/^[\w.][\w.@-]*\$?$/, 'is not a user name');
export const nameSchema = z.string().trim().min(1).max(100);

const port = z.number().int().min(1).max(65_535);
const cloudName = z.string().trim().min(1).max(300);
const addressRange = z.union([z.cidrv4(), z.ipv4(), z.literal(MY_ADDRESS)], {
  error: `must be an IPv4 address, a range such as 203.0.113.0/24, or "${MY_ADDRESS}"`,
});

export const placementSchema = z.object({
  account: nameSchema.optional(),
  // It becomes part of a host name, and the account's credentials go to that host.
  region: z
    .string()
    .regex(/^[a-z\d][a-z\d/-]*$/, 'is not the id of a region')
    .optional(),
  size: cloudName.optional(),
  image: cloudName.optional(),
  /** The login, for user-data that replaces the image's default user. */
  user: userNameSchema.optional(),
  /** Null keeps the instance until it is destroyed. */
  ttlSeconds: z.number().int().positive().max(MAX_TTL_SECONDS).nullable().default(DEFAULT_TTL_SECONDS),
  /** Empty for anywhere. */
  sshFrom: z.array(addressRange).max(20).default([]),
  sshPort: port.default(22),
  openPorts: z.array(port).max(20).default([]),
  subnet: cloudName.optional(),
  securityGroups: z.array(cloudName).max(16).default([]),
  /** An instance profile or a service account. */
  role: cloudName.optional(),
  diskGb: z.number().int().positive().max(65_536).optional(),
  isPrivate: z.boolean().default(false),
  jump: cloudName.optional(),
  publicKey: z
    .string()
    .trim()
    .regex(/^(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA[\w+/=]+(?: [^\r\n]*)?$/, 'is not one OpenSSH public key')
    .optional(),
});
export type Placement = z.output<typeof placementSchema>;

export const presetSchema = placementSchema.extend({ name: nameSchema, provider: z.enum(CLOUD_IDS) });
export type Preset = z.output<typeof presetSchema>;

/** The choices that not every cloud has. */
export type Extra = 'subnet' | 'securityGroups' | 'role' | 'diskGb' | 'isPrivate';

export const regionSchema = z.object({ id: z.string(), label: z.string() });

const architecture = z.enum(['x64', 'arm64']);

export const sizeSchema = z.object({
  id: z.string(),
  /** What the API wants, if that is not the id. */
  ref: z.string().optional(),
  cpus: z.number(),
  memoryMb: z.number(),
  architecture,
  /** In US dollars. Null where the API gives none. */
  hourlyPrice: z.number().nullable(),
});

export const imageSchema = z.object({
  id: z.string(),
  ref: z.string().optional(),
  label: z.string(),
  architecture,
  /** Null if nothing says so either way. */
  hasCloudInit: z.boolean().nullable(),
  user: z.string(),
  /** The devices of its disks, where a create request must name them. The root's is first. */
  devices: z.array(z.string()).optional(),
});

export type Region = z.output<typeof regionSchema>;
export type Size = z.output<typeof sizeSchema>;
export type Image = z.output<typeof imageSchema>;

export interface Catalog {
  regions: Region[];
  /** The one that the sizes and images are for. */
  region: string;
  /** Cheapest first. */
  sizes: Size[];
  images: (Image & { family: TargetId | undefined })[];
  defaults: { size: string | null; image: string | null };
}

export interface CloudForm {
  id: CloudId;
  /** What a typed account consists of. */
  fields: { name: string; label: string; isSecret: boolean; isOptional?: boolean }[];
  /** Where accounts are looked for. */
  lookedIn: string;
  defaultRegion: string;
  defaultUser: string;
  /** Those that it has, in its own words. */
  extras: Partial<Record<Extra, string>>;
  /** It destroys an instance at the end of its time to live, even if Firstboot is not running. */
  enforcesTtl: boolean;
  /** Without a firewall of ours, every port is open. */
  isOpenByDefault: boolean;
  hasConsole: boolean;
}

/** All that the window is told about an account. */
export interface AccountView {
  provider: CloudId;
  name: string;
  origin: string;
  isTyped: boolean;
}

/** One call of a provider's API. For AWS, the body is the SDK call's input. */
export interface ApiRequest {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body: object;
}

/** The resources of one run, as a sweep finds them by their marks. */
export interface Stray {
  id: string;
  provider: CloudId;
  account: string;
  region: string | null;
  mark: string;
  expiresAt: string | null;
  resources: { kind: string; id: string }[];
}

export interface Swept {
  strays: Stray[];
  /** The accounts that were looked through, as `provider:name`. */
  searched: string[];
  /** An account that could not be looked through may hold more. */
  problems: string[];
}
