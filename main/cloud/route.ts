import type { Placement } from '../../app/contract/clouds.ts';
import type { Route } from '../ssh/route.ts';

export async function routeTo(
  { jump, sshPort: port }: Pick<Placement, 'jump' | 'sshPort'>,
  host: string,
  user: string,
): Promise<Route> {
  if (!jump) return { kind: 'tcp', host, port };
  const { jumpRoute } = await import('../ssh/user-target.ts');
  return jumpRoute({ destination: jump, askPassphrase, onPinned: () => {} }, { host, port, user });
}

async function askPassphrase(): Promise<string | undefined> {
  return process.env['FIRSTBOOT_KEY_PASSPHRASE'];
}
