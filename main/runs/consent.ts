import type { LaunchOptions } from '../../app/contract/launch.ts';
import type { Encoded } from '../../app/delivery/encode.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Plan } from '../providers/provider.ts';
import type { Home } from '../store/home.ts';
import { hasAgreed, noteAgreement } from '../store/presets.ts';

/** Puts the terms to the user. */
export type AskConsent = (terms: string[]) => Promise<boolean>;

export function needsConsent(message: string): FirstbootError {
  return new FirstbootError('usage', 'needs-consent', message);
}

export function warningsOf({ image, warnings }: Plan, { hasUserData }: Encoded): string[] {
  if (image.hasCloudInit || !hasUserData) return warnings;
  const doubt =
    image.hasCloudInit === false
      ? `The image ${image.id} has no cloud-init, so nothing will read the user-data.`
      : `Nothing says whether the image ${image.id} has cloud-init. Without it, nothing reads the user-data.`;
  return [doubt, ...warnings];
}

/** A preset asks once, and again only when what it costs, how long it lives or who can reach it has changed. */
export async function requireConsent(
  home: Home,
  { terms }: Plan,
  warnings: string[],
  { preset, yes }: LaunchOptions,
  ask: AskConsent | undefined,
): Promise<void> {
  if (!terms) return;
  const key = [terms.key, ...warnings].join('\n');
  if (preset && (await hasAgreed(home, preset, key))) return;
  const lines = [...terms.lines, ...warnings];
  if (!yes && !(await ask?.(lines))) throw needsConsent(ask ? 'Not launched.' : lines.join('\n'));
  if (preset) await noteAgreement(home, preset, key);
}
