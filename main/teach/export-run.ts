import { stat } from 'node:fs/promises';
import type { ExportFormat } from '../../app/contract/share.ts';
import { exportEvents } from '../../app/share/export.ts';
import type { Exported } from '../../app/share/export.ts';
import type { StoredEvent } from '../../app/share/redact.ts';
import { notARecording, parseEvent, readEventLines } from '../store/event-lines.ts';
import { MAX_RECORDING_BYTES, requireOneRun, tooLarge } from './replay.ts';

export interface ExportRequest {
  path: string;
  format: ExportFormat;
  isRedacted: boolean;
}

export async function exportRun({ path, format, isRedacted }: ExportRequest): Promise<Exported> {
  if ((await stat(path)).size > MAX_RECORDING_BYTES) throw tooLarge(path);
  const events: StoredEvent[] = [];
  for await (const line of readEventLines(path, 0)) {
    // The schema only vouches for the line. It would drop the fields that a later release has added.
    const event = parseEvent(line, path);
    if (event.type === 'started') requireOneRun(event);
    events.push(JSON.parse(line.toString()) as StoredEvent);
  }
  if (events[0]?.type !== 'started') throw notARecording(path);
  return exportEvents(events, format, isRedacted);
}
