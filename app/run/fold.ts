import { STARTUP_SCRIPT_TYPE } from '../contract/launch-terms.ts';
import type { LogSource, WaitName } from '../contract/run-terms.ts';
import { bounded, readCloudInitStatus } from './cloud-init-status.ts';
import { fingerprint } from './compare-delivery.ts';
import type {
  CheckResult,
  CloudInitStatus,
  Delivery,
  EventOf,
  Fingerprint,
  HopReport,
  LineRange,
  LoginFailure,
  Ordered,
  Outcome,
  RunEvent,
  StepResult,
  TroubledUnit,
} from './events.ts';
import { withGroup, withMember } from './fleet-state.ts';
import type { GroupState, MemberState } from './fleet-state.ts';
import { digestChunk, emptyDigest } from './log-digest.ts';
import type { LogDigest } from './log-digest.ts';
import { fromStoredBytes } from './stored-files.ts';
import { placePoints, readTrace } from './trace-entries.ts';
import type { PlacedPoint, TraceEntry } from './trace-entries.ts';

export type { TraceEntry } from './trace-entries.ts';

// Far more than a run makes. Each event copies the list, and a recording may come from anywhere.
const MAX_NOTES = 200;

export interface RunState {
  id: string;
  name: string;
  kind: NonNullable<EventOf<'started'>['kind']>;
  fleet: string | null;
  fleetSize: number;
  members: MemberState[];
  group: GroupState | null;
  templates: Omit<EventOf<'template'>, 'type' | 'at'>[];
  baked: Omit<EventOf<'baked'>, 'type' | 'at'> | null;
  provider: string | null;
  image: string | null;
  fault: string | null;
  allowEmpty: boolean;
  sent: Fingerprint | null;
  /** What went into Google's `startup-script`. */
  startupScript: Fingerprint | null;
  order: Ordered | null;
  hops: HopReport[];
  startedAt: number;
  createdAt: number | null;
  endedAt: number | null;
  host: string | null;
  providerState: string | null;
  wait: { name: WaitName; hint: string; since: number } | null;
  /** The latest login that worked. */
  login: Omit<EventOf<'connected'>, 'type' | 'at'> | null;
  isConnected: boolean;
  loginFailure: LoginFailure | null;
  /** The stages are the latest boot's. Errors and warnings are those of every boot that was seen. */
  cloudInit: CloudInitStatus;
  startupUnit: EventOf<'startup-unit'>['state'] | null;
  vendorOutput: LineRange | null;
  delivery: Delivery | null;
  processes: string[];
  isSettled: boolean;
  units: TroubledUnit[];
  checks: { command: string; result: CheckResult | null }[];
  steps: { label: string; result: StepResult | null }[];
  notes: { code: string; message: string }[];
  trace: TraceEntry[];
  tracePoints: PlacedPoint[];
  /** It explains saved logs: there is no guest. */
  isFromSavedLogs: boolean;
  digests: Record<LogSource, LogDigest>;
  outcome: Outcome | null;
  aborted: { code: string; message: string } | null;
  isDestroyed: boolean;
}

export function startRun(event: EventOf<'started'>): RunState {
  const { id, name, provider, image, fault, allowEmpty } = event;
  const script = event.files.find(({ type }) => type === STARTUP_SCRIPT_TYPE);
  return {
    id,
    name,
    kind: event.kind ?? 'run',
    fleet: event.fleet ?? null,
    fleetSize: event.fleetSize ?? 0,
    members: [],
    group: null,
    templates: [],
    baked: null,
    provider,
    image,
    fault,
    allowEmpty,
    sent: event.payload === null ? null : fingerprint(fromStoredBytes(event.payload)),
    startupScript: script ? fingerprint(fromStoredBytes(script.data)) : null,
    order: null,
    hops: [],
    startedAt: event.at,
    createdAt: null,
    endedAt: null,
    host: null,
    providerState: null,
    wait: null,
    login: null,
    isConnected: false,
    loginFailure: null,
    cloudInit: readCloudInitStatus({ result: '', status: '', instanceId: '' }),
    startupUnit: null,
    vendorOutput: null,
    delivery: null,
    processes: [],
    isSettled: false,
    units: [],
    checks: event.checks.map((command) => ({ command, result: null })),
    steps: (event.steps ?? []).map((label) => ({ label, result: null })),
    notes: [],
    trace: [],
    tracePoints: placePoints(event.files),
    isFromSavedLogs: false,
    digests: {
      output: emptyDigest(),
      'cloud-init': emptyDigest(),
      startup: emptyDigest(),
      console: emptyDigest(),
    },
    outcome: null,
    aborted: null,
    isDestroyed: false,
  };
}

/** The one way from events to state: a live run, the CLI and a reopened recording all come through here. */
export function fold(state: RunState, event: RunEvent): RunState {
  return { ...state, ...changes(state, event) };
}

function changes(state: RunState, event: RunEvent): Partial<RunState> {
  switch (event.type) {
    case 'started':
      return {};
    case 'waiting':
      return {
        wait: {
          name: event.name,
          hint: event.hint,
          since: state.wait?.name === event.name ? state.wait.since : event.at,
        },
      };
    case 'ordered':
      return { order: fields(event) };
    case 'hop':
      return {
        hops: [...state.hops.filter(({ hop, of }) => hop !== event.hop || of !== event.of), fields(event)],
      };
    case 'resumed':
      // Nothing that was seen of the guest's end still holds: it may have rebooted since.
      return {
        outcome: null,
        aborted: null,
        endedAt: null,
        wait: null,
        isConnected: false,
        isSettled: false,
        checks: state.checks.map(({ command }) => ({ command, result: null })),
      };
    case 'startup-unit':
      return { startupUnit: event.state };
    case 'vendor-output':
      return { vendorOutput: fields(event) };
    case 'created':
      return { host: event.host, createdAt: event.at };
    case 'provider-state':
      return { providerState: event.state };
    case 'login-failed':
      return { loginFailure: fields(event), isConnected: false };
    case 'connected':
      return { login: fields(event), isConnected: true, loginFailure: null };
    case 'disconnected':
      return { isConnected: false, isSettled: false };
    case 'log': {
      const digest = digestChunk(state.digests[event.source], event.source, fromStoredBytes(event.data));
      const digests = { ...state.digests, [event.source]: digest };
      const isTraced = event.source === 'cloud-init' && state.tracePoints.length > 0;
      return isTraced ? { digests, trace: readTrace({ ...state, digests }, state.tracePoints) } : { digests };
    }
    case 'saved-logs':
      return { isFromSavedLogs: true };
    case 'note': {
      const notes = [...state.notes.filter(({ code }) => code !== event.code), fields(event)].slice(
        -MAX_NOTES,
      );
      // Such as what a destroy had to leave. It joins the verdict's notes, and changes nothing else of it.
      const late = { ...fields(event), file: null, line: null, evidence: '', fix: null, log: null };
      return {
        notes,
        outcome: state.outcome && {
          ...state.outcome,
          notes: [...state.outcome.notes.slice(0, MAX_NOTES), late],
        },
      };
    }
    case 'cloud-init': {
      // A later clean boot does not erase what an earlier one reported.
      const errors = bounded([...state.cloudInit.errors, ...event.errors]);
      const warnings = bounded([...state.cloudInit.warnings, ...event.warnings]);
      return { cloudInit: { ...fields(event), errors, warnings }, processes: [] };
    }
    case 'delivery':
      return {
        delivery: { status: event.status, message: event.message, sent: event.sent, held: event.held },
      };
    case 'processes':
      return { processes: event.commands };
    case 'settled':
      return { isSettled: true, units: event.units };
    case 'step': {
      const result = { exitCode: event.exitCode, output: event.output };
      return {
        steps: state.steps.map((step, index) => (index === event.index ? { ...step, result } : step)),
      };
    }
    case 'member':
      return state.kind === 'run' ? {} : { members: withMember(state.members, event) };
    case 'group':
      return { group: withGroup(state.group, event) };
    case 'template':
      return state.kind === 'run' ? {} : { templates: [...state.templates, fields(event)] };
    case 'baked':
      return { baked: fields(event), wait: null };
    case 'check':
      return {
        checks: state.checks.map((check) =>
          check.command === event.command ? { ...check, result: fields(event) } : check,
        ),
      };
    case 'verdict':
      return { outcome: fields(event), wait: null, endedAt: event.at };
    case 'aborted':
      return { aborted: fields(event), wait: null, endedAt: event.at };
    case 'destroyed':
      return { isDestroyed: true, wait: null, endedAt: state.endedAt ?? event.at };
  }
}

function fields<Event extends RunEvent>({
  type: _type,
  at: _at,
  ...rest
}: Event): Omit<Event, 'type' | 'at'> {
  return rest;
}
