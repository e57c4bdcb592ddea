// What main hands to the window and the CLI.
import type { Carrier, CarrierId } from '../delivery/carriers.ts';
import type { TargetId } from '../lint/targets.ts';
import type { Template } from '../lint/templates.ts';
import type { Ordered } from '../run/events.ts';
import type { RunSummary } from '../run/summary.ts';
import type { CloudForm } from './clouds.ts';
import type { FleetView } from './fleets.ts';
import type { Verdict } from './verdicts.ts';
import type { Preferences } from './window.ts';
import type { Usage } from './wording.ts';

export interface SandboxForm {
  /** The first is the default. */
  images: { id: string; label: string; family: string }[];
  /** What a launch here cannot rehearse. */
  caveats: string[];
}

export interface DoctorCheck {
  id: string;
  status: 'ok' | 'note' | 'problem';
  message: string;
  fix: string | null;
}

export interface RunListing {
  id: string;
  name: string;
  provider: string | null;
  host: string | null;
  startedAt: string;
  verdict: Verdict | null;
  /** `watching` while a process follows it, and `abandoned` if that process died before a verdict. */
  phase: 'watching' | 'ended' | 'abandoned';
  /** The ledger says that an instance may still exist. */
  exists: boolean;
  /** Null unless it is on a cloud. */
  order: Ordered | null;
  usage: Usage;
  kind: RunSummary['kind'];
  /** The fleet that it is a member of. */
  fleet: string | null;
}

export interface FolderListing {
  path: string;
  parent: string | null;
  separator: string;
  entries: { name: string; path: string; isFolder: boolean }[];
}

export interface AppInfo {
  version: string;
  sandbox: SandboxForm;
  clouds: CloudForm[];
  carriers: Record<CarrierId, Carrier>;
  targets: { id: TargetId; label: string }[];
  templates: readonly Template[];
  hasNativeDialogs: boolean;
  preferences: Preferences;
}

export interface RunView extends RunSummary {
  /** This process follows it, and so can stop it. */
  isOurs: boolean;
  phase: RunListing['phase'];
  exists: boolean;
  canOpenTerminal: boolean;
  /** Some process is destroying it just now. */
  isDestroying: boolean;
  /** Firstboot has its key, so that ssh can log in. */
  hasKey: boolean;
  /** Null for one run. */
  fleetView: FleetView | null;
  /** It is a moment of a recording that is being played. */
  isReplay?: true;
}

/** The answer to a long poll. Asking again with its `tag` waits for a change. */
export interface Polled<Value> {
  tag: string;
  value: Value;
}
