import { hasSecretName } from '../contract/share.ts';
import type { UserData } from '../delivery/assemble.ts';

/** A recording lists them, because nothing else tells a value from the user-data around it. */
export function secretValues(userData: Pick<UserData, 'variables' | 'secrets'> | undefined): string[] {
  return Object.entries(userData?.variables ?? {})
    .filter(([name, value]) => value !== '' && (userData?.secrets?.includes(name) || hasSecretName(name)))
    .map(([, value]) => value);
}
