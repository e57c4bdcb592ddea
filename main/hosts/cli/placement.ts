import type { Placement } from '../../../app/contract/clouds.ts';
import { whereSchema } from '../../../app/contract/fleets.ts';
import type { Where } from '../../../app/contract/fleets.ts';
import { GROUP_CLOUDS } from '../../../app/contract/launch-terms.ts';
import { readText } from '../../inputs/read-file.ts';
import type { Home } from '../../store/home.ts';
import { findPreset } from '../../store/presets.ts';
import type { PlacementFlags } from './cloud-options.ts';
import { parseOrRefuse, usage } from './failure.ts';

/** The preset's choices, with those on the command line in their place. */
export async function placementOf(
  home: Home,
  flags: PlacementFlags,
): Promise<Partial<Placement> & { provider?: string }> {
  const preset = flags.preset === undefined ? undefined : await findPreset(home, flags.preset);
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

export async function whereOf(home: Home, flags: PlacementFlags): Promise<Where> {
  const placement = await placementOf(home, flags);
  if (!GROUP_CLOUDS.some((id) => id === placement.provider))
    throw usage(`Give --provider ${GROUP_CLOUDS.join(' or ')}, or a preset for one of them.`);
  return parseOrRefuse(whereSchema, placement);
}

async function readKey(path: string): Promise<string> {
  const text = await readText(path);
  if (text.includes('PRIVATE KEY')) throw usage(`${path} is a private key. Give the file that ends in .pub.`);
  return text;
}
