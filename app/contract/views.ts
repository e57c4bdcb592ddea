// What main hands to the window and the CLI, beyond run summaries.
import type { Verdict } from './verdicts.ts';

export interface ProviderForm {
  id: string;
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
}

export interface FolderListing {
  path: string;
  parent: string | null;
  separator: string;
  entries: { name: string; path: string; isFolder: boolean }[];
}
