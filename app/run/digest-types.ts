import type { Stage } from '../contract/run-terms.ts';
import type { ConsoleKeys } from './console-keys.ts';
import type { FailureSign } from './failure-signs.ts';
import type { StartupRuns } from './startup-log.ts';

/** A line of a log, 1-based. */
export interface LogLine {
  line: number;
  text: string;
}

export interface Span {
  stage: Stage;
  /** Null for the stage itself. */
  module: string | null;
  line: number;
  startedAt: number;
  endedAt: number | null;
  hasFailed: boolean;
}

/** A record that is a warning or worse, or that tells of a command that failed. */
export interface Complaint extends LogLine {
  level: string;
  logger: string;
  module: string | null;
  /** The part of the user-data or vendor-data that was being handled. */
  part: string | null;
  /** The path of the script that was running. */
  script: string | null;
  /** The lines that follow it, less a traceback's frames. */
  detail: string[];
  /** The other output just before it. */
  before: LogLine[];
}

export interface SeenSign extends FailureSign, LogLine {
  /** How often it was printed. */
  times: number;
}

/** One run of a traced command. */
export interface TraceRecord {
  point: number;
  line: number;
  /** Seconds of the guest's uptime. */
  startedAt: number;
  endedAt: number | null;
  exitCode: number | null;
}

export interface Boot {
  /** Its first line in the logs, which both of them and the console print alike. */
  banner: string;
  instanceId: string | null;
  spans: Span[];
  complaints: Complaint[];
  signs: SeenSign[];
  /** The latest of the user's or the vendor's scripts to start. */
  lastScript: (LogLine & { path: string }) | null;
  isScriptRunning: boolean;
  hasRunVendorScript: boolean;
  lastPart: string | null;
  /** Where a signal stopped cloud-init. */
  signal: (LogLine & { module: string | null; script: string | null }) | null;
  traced: TraceRecord[];
  /** The `shutdown` command that `power_state` has announced. */
  powerCommand: string | null;
  /** cloud-init's own account of the user-data that it read. */
  userDataRead: (LogLine & { bytes: number }) | null;
  /** The log shows the stage that reads the user-data begin. */
  hasBegun: boolean;
  /** It got past that stage, for which sshd waits. */
  hasConfigured: boolean;
  hasFinished: boolean;
}

/** What a verdict needs from one log. Its size is bounded, however long the log is. */
export interface LogDigest {
  bytes: number;
  newlines: number;
  /** The start of the unfinished last line, one character to a byte, so that no UTF-8 sequence is split. */
  partial: string;
  boots: Boot[];
  recent: LogLine[];
  /** Lines that start no record belong to the latest complaint. */
  isInComplaint: boolean;
  /** The innermost frame outside the libraries, while a Python traceback is being printed. */
  frame: FailureSign['script'];
  /** The traceback follows a log record, so the program caught the exception. */
  isTracebackLogged: boolean;
  hostKeys: ConsoleKeys;
  startupRuns: StartupRuns;
}
