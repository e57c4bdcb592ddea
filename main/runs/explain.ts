import { basename } from 'node:path';
import { LOG_SOURCES } from '../../app/contract/run-terms.ts';
import { assemble } from '../../app/delivery/assemble.ts';
import type { Assembly, UserData } from '../../app/delivery/assemble.ts';
import { judge } from '../../app/diagnosis/judge.ts';
import { readCloudInitStatus } from '../../app/run/cloud-init-status.ts';
import { compareDelivery } from '../../app/run/compare-delivery.ts';
import { toStoredBytes, toStoredFile } from '../../app/run/stored-files.ts';
import { secretValues } from '../../app/share/secret-variables.ts';
import { TRACE_PREFIX } from '../../app/run/trace-records.ts';
import { asBuffer, toText } from '../../app/userdata/bytes.ts';
import { isGzip } from '../../app/userdata/encodings.ts';
import { peel } from '../../app/userdata/layers.ts';
import type { SourceFile } from '../../app/userdata/source.ts';
import type { Home } from '../store/home.ts';
import type { Recording } from '../store/recording.ts';
import { beginRun } from './active-run.ts';
import { openSaved } from './explain-inputs.ts';
import type { Saved, SavedFile } from './explain-inputs.ts';
import { recordLog } from './record-log.ts';
import { filesOfRun } from './run-files.ts';

const IGNORED_SIGNS = ['Unhandled non-multipart', 'Unhandled unknown content-type', "codec can't decode"];

export interface ExplainRequest {
  /** Logs, excerpts of them, or archives from `cloud-init collect-logs`. */
  logs: SavedFile[];
  /** What the guest was given, so that causes can point into it. */
  userData?: UserData | undefined;
  allowEmpty?: boolean | undefined;
}

/** Stores saved logs as a run of their own, with a verdict. Bad input is refused before anything is stored. */
export async function recordExplanation(home: Home, request: ExplainRequest): Promise<Recording> {
  const saved = await openSaved(request.logs);
  const assembly = request.userData && (await asItWasSent(request.userData, saved));
  const fields = {
    name: request.logs.map(({ name }) => basename(name)).join(', '),
    provider: null,
    image: null,
    fault: null,
    files: assembly?.files.map(toStoredFile) ?? [],
    payload: assembly ? toStoredBytes(assembly.document.bytes) : null,
    secrets: secretValues(request.userData),
    allowEmpty: request.allowEmpty ?? false,
    checks: [],
  };
  const run = await beginRun(home, fields, async ({ recording }) => {
    recordLogs(recording, saved);
    await recordState(recording, saved, assembly?.document.bytes ?? null);
    recording.append({ type: 'saved-logs' });
    recording.append({ type: 'verdict', ...(await judge(recording.state, filesOfRun(recording))) });
  });
  await run.done;
  return run.recording;
}

function asItWasSent(userData: UserData, saved: Saved): Promise<Assembly> {
  const trace = saved.pieces.some(
    ({ source, bytes }) => source === 'cloud-init' && asBuffer(bytes).includes(`\n${TRACE_PREFIX}`),
  );
  const { files, attachments = [], variables = {} } = userData;
  // Another tool sent a lone file as it is, and what a repair would mend may be the very cause.
  const isPlain = files.length === 1 && attachments.length === 0 && Object.keys(variables).length === 0;
  return assemble(userData, { trace, verbatim: isPlain && !trace && !wasUnwrapped(files[0], saved) });
}

/**
 * cloud-init complains of a byte order mark or base64. If the logs do not, the file lost it on its way or gained
 * it since, and taken as it is, it would hold no command that a failure could be put down to.
 */
function wasUnwrapped(file: SourceFile | undefined, { pieces, state }: Saved): boolean {
  if (!file || isGzip(file.bytes) || peel(file.bytes, file.name).layers.length === 0) return false;
  const held = state.get('user-data.txt');
  if (held) return !asBuffer(held).equals(file.bytes);
  return !pieces.some(({ bytes }) => IGNORED_SIGNS.some((sign) => asBuffer(bytes).includes(sign)));
}

function recordLogs(recording: Recording, { pieces }: Saved): void {
  for (const source of LOG_SOURCES) {
    pieces
      .filter((piece) => piece.source === source)
      .forEach(({ bytes }, generation) =>
        recordLog(recording, source, { generation, offset: 0, bytes: asBuffer(bytes) }),
      );
  }
}

async function recordState(recording: Recording, { state }: Saved, sent: Uint8Array | null): Promise<void> {
  const text = (name: string): string => toText(state.get(name) ?? new Uint8Array());
  if (state.has('status.json')) {
    const files = {
      status: text('status.json'),
      result: text('result.json'),
      instanceId: text('.instance-id'),
    };
    recording.append({ type: 'cloud-init', ...readCloudInitStatus(files) });
  }
  const held = state.get('user-data.txt');
  if (held)
    recording.append({ type: 'delivery', ...(await compareDelivery(sent, held)), data: toStoredBytes(held) });
}
