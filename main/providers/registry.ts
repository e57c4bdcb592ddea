import { FirstbootError } from '../../app/errors.ts';
import type { Provider } from './provider.ts';
import { sandbox } from './sandbox/sandbox.ts';

export const PROVIDERS: readonly Provider[] = [sandbox];

export function findProvider(id: string): Provider {
  const provider = PROVIDERS.find((candidate) => candidate.id === id);
  if (provider) return provider;
  const known = PROVIDERS.map((candidate) => candidate.id).join(', ');
  throw new FirstbootError(
    'usage',
    'cannot-launch-there',
    `Firstboot cannot launch on "${id}". It launches on: ${known}.`,
  );
}
