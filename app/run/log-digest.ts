import type { LogSource, Stage } from '../contract/run-terms.ts';
import { asBuffer } from '../userdata/bytes.ts';
import { NO_KEYS, readConsoleKeys } from './console-keys.ts';
import type { Boot, Complaint, LogDigest, LogLine } from './digest-types.ts';
import { readMarker, readRecordHead, toMilliseconds } from './log-record.ts';
import type { Marker, RecordHead } from './log-record.ts';
import { detach, digestOutput } from './output-digest.ts';
import { NO_STARTUP_RUNS, readStartupLine } from './startup-log.ts';
import { TRACE_PREFIX, addTraceRecord } from './trace-records.ts';

export type { Boot, Complaint, LogDigest, LogLine, Span } from './digest-types.ts';

const LIMITS = {
  lineLength: 2000,
  boots: 24,
  spans: 400,
  complaints: 100,
  detail: 24,
};

const BANNER = /^Cloud-init v\. \S+ (?:running '([\w:-]+)'|(finished)) at /;
const CONSOLE_PREFIX = /^.*?cloud-init\[\d+\]: /;
const SCRIPT_START = /^Running command \[(?:'\/bin\/sh', )?'(\/var\/lib\/cloud\/[^']+|[^']+\/tmp\w+\.sh)'\]/;
const COMMAND_FAILED = /^(?:Unexpected error while running command|Exec format error)/;
const USER_DATA_SIZE =
  /^Read(?:ing)? (\d+) bytes from .*\/user[-_]data(?:\.txt)?\s*$|^Writing to \S+\/user-data\.txt - wb: \S+ (\d+) bytes/;
const POWER_CHANGE_CANCELLED = /condition not met|do not apply change|Unexpected (?:error|Exception)/;
// 25.1 overwrites the words of this message with the stack that should follow them.
export const SIGNAL = /^(?:Cloud-init \S+ received SIG|Received signal \d+|\s*Filename: [/<])/;

export function emptyDigest(): LogDigest {
  return {
    bytes: 0,
    newlines: 0,
    partial: '',
    boots: [],
    recent: [],
    isInComplaint: false,
    frame: null,
    isTracebackLogged: false,
    hostKeys: NO_KEYS,
    startupRuns: NO_STARTUP_RUNS,
  };
}

export function lineCount({ newlines, partial }: LogDigest): number {
  return newlines + (partial === '' ? 0 : 1);
}

export function digestChunk(previous: LogDigest, source: LogSource, chunk: Uint8Array): LogDigest {
  // Only the latest boot can change.
  const latest = structuredClone(previous.boots.slice(-1));
  const digest = {
    ...previous,
    boots: [...previous.boots.slice(0, -1), ...latest],
    recent: [...previous.recent],
  };
  const lines = (digest.partial + asBuffer(chunk).toString('latin1')).split('\n');
  digest.partial = detach((lines.pop() ?? '').slice(0, LIMITS.lineLength), 'latin1');
  digest.bytes += chunk.length;
  for (const text of lines) {
    digest.newlines += 1;
    const line = text.length > LIMITS.lineLength ? text.slice(0, LIMITS.lineLength) : text;
    if (source === 'console') digestConsoleLine(digest, line);
    else if (source === 'startup') digestStartupLine(digest, withoutBlankEnd(line));
    else digestLine(digest, source, withoutBlankEnd(line));
  }
  digest.recent = digest.recent.map((line) => ({ ...line, text: detach(line.text, 'latin1') }));
  return digest;
}

/** Not trimEnd(), which takes the last byte of `à` for a space. */
function withoutBlankEnd(line: string): string {
  let end = line.length;
  while (line[end - 1] === ' ' || line[end - 1] === '\r') end -= 1;
  return line.slice(0, end);
}

/** Takes in a last line that has no line end, such as a prompt. */
export function withLastLine(digest: LogDigest, source: LogSource): LogDigest {
  return digest.partial === '' ? digest : digestChunk(digest, source, Uint8Array.of(10));
}

export function recentLines(digest: LogDigest): LogLine[] {
  return digest.recent.map(({ line, text }) => ({ line, text: detach(text) }));
}

function digestConsoleLine(digest: LogDigest, text: string): void {
  digest.hostKeys = readConsoleKeys(digest.hostKeys, text);
  const prefix = CONSOLE_PREFIX.exec(text)?.[0];
  if (prefix) digestLine(digest, 'console', text.slice(prefix.length).trimEnd());
}

function digestStartupLine(digest: LogDigest, text: string): void {
  if (digest.boots.length === 0) startBoot(digest, '');
  const { runs, output } = readStartupLine(digest.startupRuns, { line: digest.newlines, text }, () =>
    recentLines(digest),
  );
  digest.startupRuns = runs;
  if (output !== null) digestOutput(digest, digest.boots.at(-1) as Boot, output);
}

function digestLine(digest: LogDigest, source: LogSource, text: string): void {
  const head = readRecordHead(text);
  const message = head?.message ?? text;
  const banner = message.startsWith('Cloud-init v. ') ? BANNER.exec(message) : null;
  // Some images have no local stage.
  const isNewBoot = banner?.[1] === 'init-local' || (banner?.[1] === 'init' && digest.boots.at(-1)?.hasBegun);
  if (isNewBoot || digest.boots.length === 0) startBoot(digest, banner ? detach(message) : '');
  const boot = digest.boots.at(-1) as Boot;
  if (banner?.[1] === 'init') boot.hasBegun = true;
  if (banner?.[1]?.startsWith('modules')) boot.hasConfigured = true;
  if (banner?.[2]) boot.hasFinished = true;
  if (source === 'cloud-init' && text.startsWith(TRACE_PREFIX))
    return addTraceRecord(boot.traced, text, digest.newlines);

  if (head || banner) digest.isInComplaint = false;
  if (head) return digestRecord(digest, boot, head, source);
  const complaint = digest.isInComplaint ? boot.complaints.at(-1) : undefined;
  if (complaint) addDetail(complaint, text);
  if (banner) digest.recent = [];
  else if (source !== 'cloud-init') digestOutput(digest, boot, text);
}

function startBoot(digest: LogDigest, banner: string): void {
  // An instance's first boot is the one that ran its user-data, so a repeat of the same instance makes room.
  if (digest.boots.length >= LIMITS.boots) {
    const repeat = digest.boots.findIndex(
      (boot, index) => index > 1 && boot.instanceId === digest.boots[index - 1]?.instanceId,
    );
    digest.boots.splice(Math.max(0, repeat), 1);
  }
  digest.boots.push({
    banner,
    instanceId: null,
    spans: [],
    complaints: [],
    signs: [],
    lastScript: null,
    isScriptRunning: false,
    hasRunVendorScript: false,
    lastPart: null,
    signal: null,
    traced: [],
    powerCommand: null,
    userDataRead: null,
    hasBegun: false,
    hasConfigured: false,
    hasFinished: false,
  });
}

function digestRecord(digest: LogDigest, boot: Boot, head: RecordHead, source: LogSource): void {
  const { level, logger, message } = head;
  const line = digest.newlines;
  const marker = logger === 'handlers.py' ? readMarker(message) : null;
  if (marker) return addMarker(boot, marker, line, toMilliseconds(head.time));

  const here = (): LogLine => ({ line, text: detach(message) });
  const isRoutine = level === 'DEBUG' || level === 'INFO' || level === 'TRACE';
  const last = boot.complaints.at(-1);
  if (logger === 'cc_power_state_change.py' && POWER_CHANGE_CANCELLED.test(message)) boot.powerCommand = null;
  if (SIGNAL.test(message)) {
    boot.signal ??= { ...here(), module: openModule(boot), script: runningScript(boot) };
  } else if (isRoutine && last?.line === line - 1 && last.text === detach(message)) {
    // An exception is logged twice: as a warning, then for debugging with its traceback.
    digest.isInComplaint = true;
  } else if (!isRoutine || COMMAND_FAILED.test(message)) {
    if (boot.complaints.length >= LIMITS.complaints && !makeRoomForComplaint(boot)) return;
    boot.complaints.push({
      ...here(),
      level: detach(level),
      logger: detach(logger),
      module: openModule(boot),
      part: boot.lastPart,
      script: runningScript(boot),
      detail: [],
      before: recentLines(digest),
    });
    // In the output log, what follows a warning is usually a script's output.
    digest.isInComplaint = source === 'cloud-init' || level === 'ERROR' || level === 'CRITICAL';
  } else {
    digestRoutineRecord(boot, message, here);
  }
}

/** A flood of one kind of warning must not hide the failure that comes after it. */
function makeRoomForComplaint({ complaints }: Boot): boolean {
  const repeat = complaints.findLastIndex(
    (complaint, index) => complaint.logger === complaints[index - 1]?.logger,
  );
  if (repeat !== -1) complaints.splice(repeat, 1);
  return repeat !== -1;
}

function digestRoutineRecord(boot: Boot, message: string, here: () => LogLine): void {
  if (message.startsWith('Running command [')) {
    const path = SCRIPT_START.exec(message)?.[1];
    if (path) Object.assign(boot, { lastScript: { ...here(), path: detach(path) }, isScriptRunning: true });
    if (path?.includes('/scripts/vendor/')) boot.hasRunVendorScript = true;
  } else if (message.startsWith('Read') || message.startsWith('Writing to ')) {
    const size = USER_DATA_SIZE.exec(message);
    // A datasource may read an empty file before it finds the real one.
    const bytes = Number(size?.[1] ?? size?.[2]);
    if (size && bytes > (boot.userDataRead?.bytes ?? -1)) boot.userDataRead = { ...here(), bytes };
  } else if (message.startsWith('{')) {
    const part = /attachment; filename="([^"]+)"/.exec(message)?.[1];
    if (part) Object.assign(boot, { lastPart: detach(part), isScriptRunning: false });
  } else if (message.startsWith('After pid ')) {
    boot.powerCommand = detach(message.replace(/^.*will execute: /, ''));
  } else if (message.startsWith('[')) {
    const instanceId = /init will now be targeting instance id: (.+)\. new=/.exec(message)?.[1];
    if (instanceId) boot.instanceId = detach(instanceId);
  }
}

function addMarker(boot: Boot, { edge, stage, module, hasFailed }: Marker, line: number, time: number): void {
  Object.assign(boot, { isScriptRunning: false, lastPart: null });
  const open = boot.spans.findLast(
    (span) => span.stage === stage && span.module === module && span.endedAt === null,
  );
  if (edge === 'finish' && open) Object.assign(open, { endedAt: time, hasFailed });
  if (edge === 'finish' || boot.spans.length >= LIMITS.spans) return;

  const span = { stage: detach(stage) as Stage, line, startedAt: time, endedAt: null, hasFailed: false };
  // The first stage starts before logging is set up, so its own marker is often missing.
  if (module !== null && !boot.spans.some((other) => other.stage === stage))
    boot.spans.push({ ...span, module: null });
  boot.spans.push({ ...span, module: module && detach(module) });
}

export function runningScript({ lastScript, isScriptRunning }: Boot): string | null {
  return isScriptRunning && lastScript ? lastScript.path : null;
}

export function openModule(boot: Boot): string | null {
  return boot.spans.findLast((span) => span.module !== null && span.endedAt === null)?.module ?? null;
}

function addDetail({ detail }: Complaint, text: string): void {
  const isFrame =
    /^(?: {2}File "| {4}\S| +[~^]+$|Traceback \(|The above exception|During handling|-{20}|$)/.test(text) &&
    !/^ +in "/.test(text);
  if (isFrame) return;
  // The end of a chain of exceptions says the most.
  if (detail.push(detach(text)) > LIMITS.detail) detail.splice(LIMITS.detail / 2, 1);
}
