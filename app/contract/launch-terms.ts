// Apart from the schemas, so that the CLI can list its options without loading the schema library.

export const FAULTS = ['drop', 'double-base64', 'utf8-mangle'] as const;
export const GZIP_MODES = ['auto', 'always', 'never'] as const;
export type GzipMode = (typeof GZIP_MODES)[number];

export const DEFAULT_TIMEOUT_SECONDS = 900;
export const DEFAULT_CHECK_RETRY_SECONDS = 10;
// A longer wait would overflow a timer.
export const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;
