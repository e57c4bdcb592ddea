import { currentBoots } from './boots.ts';
import type { Logs } from './boots.ts';
import type { Boot, Complaint } from './digest-types.ts';
import type { StoredFile, TracePoint } from './events.ts';

export interface PlacedPoint extends TracePoint {
  file: string;
  savedLine: number;
}

/** One command of the user-data, as `--trace` recorded it. */
export interface TraceEntry {
  file: string;
  line: number;
  command: string;
  /** Null while it runs, and if it never returned. */
  exitCode: number | null;
  /** Also null for the command with which its script ended. */
  durationMs: number | null;
  /** The script tests its status or has a fallback, so a status other than 0 is no failure. */
  isHandled: boolean;
  /** Its line in cloud-init.log. */
  logLine: number;
  /** The id of its trace point. */
  point: number;
}

export function placePoints(files: readonly StoredFile[]): PlacedPoint[] {
  return files.flatMap(({ name, lineMap, tracePoints = [] }) =>
    tracePoints.map((point) => ({
      ...point,
      file: name,
      savedLine: lineMap?.[point.line - 1] ?? point.line,
    })),
  );
}

export function readTrace(logs: Logs, points: readonly PlacedPoint[]): TraceEntry[] {
  const byId = new Map(points.map((point) => [point.id, point]));
  return currentBoots(logs, 'cloud-init').flatMap((boot) =>
    boot.traced.flatMap(({ point: id, line: logLine, startedAt, endedAt, exitCode }) => {
      const point = byId.get(id);
      if (!point) return [];
      const { file, savedLine: line, command, isHandled } = point;
      const durationMs = endedAt === null ? null : Math.round((endedAt - startedAt) * 1000);
      return {
        file,
        line,
        command,
        exitCode: exitCode ?? finalStatus(boot, point),
        durationMs,
        isHandled,
        logLine,
        point: id,
      };
    }),
  );
}

/** A command that ends the shell cannot write its own record, but cloud-init logs the script's status. */
function finalStatus({ complaints }: Boot, { script, command }: TracePoint): number | null {
  const stated = /^exit (\d+)$/.exec(command)?.[1];
  if (stated) return Number(stated);
  const failure = complaints.find((complaint) => complaint.script?.endsWith(`/${script}`));
  const status = failure ? exitCodeOf(failure) : null;
  return status !== null && status > 0 ? status : null;
}

/** Negative for a signal. */
export function exitCodeOf({ detail }: Pick<Complaint, 'detail'>): number | null {
  const status = /^Exit code: (-?\d+)$/m.exec(detail.join('\n'))?.[1];
  return status === undefined ? null : Number(status);
}
