import type { Stage } from '../contract/run-terms.ts';

/** The first line of a record from cloud-init's logger. Its output log and the console repeat the warnings. */
export interface RecordHead {
  time: string;
  logger: string;
  level: string;
  message: string;
}

export interface Marker {
  edge: 'start' | 'finish';
  stage: Stage;
  /** Null for the stage itself. */
  module: string | null;
  hasFailed: boolean;
}

// Syslog gives the time a form of its own, and an excerpt may have lost it.
const HEAD =
  /^(?:(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}) - |(?:.{0,80}\[CLOUDINIT\] )?(?=\w+\.py\[))(\S+?)\[([A-Z]+)\]: /;
const MARKER =
  /^(start|finish): (init-local|init-network|modules-config|modules-final)(?:\/([\w-]+))?: (FAIL)?/;

export function readRecordHead(text: string): RecordHead | null {
  const match = text.includes(']: ') ? HEAD.exec(text) : null;
  if (!match) return null;
  const [head, time = '', logger = '', level = ''] = match;
  return { time, logger, level, message: text.slice(head.length) };
}

export function readMarker(message: string): Marker | null {
  const [, edge, stage, module, failure] = MARKER.exec(message) ?? [];
  if (!edge) return null;
  return {
    edge: edge as Marker['edge'],
    stage: (stage === 'init-network' ? 'init' : stage) as Stage,
    module: module ? moduleName(module) : null,
    hasFailed: failure !== undefined,
  };
}

/** Images spell module names with either hyphens or underscores. */
export function moduleName(spelling: string): string {
  return spelling.replace(/^config-/, '').replaceAll('-', '_');
}

/** The guest's clock, read as UTC: only differences between its times are used. */
export function toMilliseconds(time: string): number {
  return Date.parse(`${time.replace(' ', 'T').replace(',', '.')}Z`) || 0;
}
