// Apart from the schemas, so that the CLI can list its options without loading the schema library.

export const FAULTS = ['drop', 'double-base64', 'utf8-mangle'] as const;
export const GZIP_MODES = ['auto', 'always', 'never'] as const;
export type GzipMode = (typeof GZIP_MODES)[number];

export const DEFAULT_TIMEOUT_SECONDS = 900;
export const DEFAULT_CHECK_RETRY_SECONDS = 10;
// A longer wait would overflow a timer.
export const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

export const CLOUD_IDS = ['aws', 'digitalocean', 'vultr', 'ionos', 'google'] as const;
export type CloudId = (typeof CLOUD_IDS)[number];

export const DEFAULT_TTL_SECONDS = 2 * 3600;
// The most that Google enforces.
export const MAX_TTL_SECONDS = 120 * 24 * 3600;
/** Stands for this machine's public address, in a list of those that may reach SSH. */
export const MY_ADDRESS = 'me';

/** On Google, a part of this type goes into `startup-script`. Elsewhere it is a script like any other. */
export const STARTUP_SCRIPT_TYPE = 'text/x-google-startup-script';

const LONGEST_WARNING_MS = 10 * 60_000;

/** Ten minutes before the end, or for a short life its last quarter. */
export function warningTime(startedAt: number, expiresAt: number): number {
  return expiresAt - Math.min(LONGEST_WARNING_MS, (expiresAt - startedAt) / 4);
}

/** The origin of an account that was typed in where there is no keychain. */
export const MEMORY_ONLY = 'memory only';

export const GROUP_CLOUDS = ['aws', 'google'] as const;
export const BAKING_PROVIDERS = ['sandbox', 'google'] as const;
/** For what Firstboot creates, where a slip of the finger costs money. */
export const MAX_COUNT = 200;
/** For what it only watches. */
export const MAX_FLEET_SIZE = 1000;
export const DEFAULT_PARALLEL = 10;
