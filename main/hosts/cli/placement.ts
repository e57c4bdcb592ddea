import type { Placement, Preset } from '../../../app/contract/clouds.ts';
import { markLayer } from '../../../app/userdata/layers.ts';
import { toText } from '../../../app/userdata/bytes.ts';
import { readLimited } from '../../inputs/read-file.ts';
import type { PlacementFlags } from './cloud-options.ts';
import { usage } from './failure.ts';

const MAX_KEY_BYTES = 64 * 1024;

/** A preset's choices, with those on the command line in their place. */
export async function placementOf(
  flags: PlacementFlags & { provider?: string },
  preset: Preset | undefined,
): Promise<Partial<Placement> & { provider?: string }> {
  const { account, region, size, image, user, ttl, sshFrom, sshPort, subnet, role, jump, provider } = flags;
  if (preset && provider && provider !== preset.provider)
    throw usage(`The preset "${preset.name}" is for ${preset.provider}, not ${provider}.`);
  const given = {
    provider,
    account,
    region,
    size,
    image,
    user,
    sshFrom,
    sshPort,
    subnet,
    role,
    jump,
    ttlSeconds: ttl === 'none' ? null : ttl,
    openPorts: flags.openPort,
    securityGroups: flags.securityGroup,
    diskGb: flags.disk,
    isPrivate: flags.private,
    publicKey: flags.publicKey && (await readKey(flags.publicKey)),
  };
  return {
    ...preset,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  };
}

async function readKey(path: string): Promise<string> {
  const bytes = await readLimited(path, MAX_KEY_BYTES);
  const text = toText(markLayer(bytes)?.inner ?? bytes);
  if (text.includes('PRIVATE KEY')) throw usage(`${path} is a private key. Give the file that ends in .pub.`);
  return text;
}
