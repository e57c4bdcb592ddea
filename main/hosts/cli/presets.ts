import { presetSchema } from '../../../app/contract/clouds.ts';
import type { Preset } from '../../../app/contract/clouds.ts';
import { formatTtl } from '../../../app/contract/wording.ts';
import { findHome } from '../../store/home.ts';
import { findPreset, listPresets, removePreset } from '../../store/presets.ts';
import { checkAndSavePreset } from '../../runs/presets.ts';
import type { PlacementFlags } from './cloud-options.ts';
import { parseOrRefuse } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { print, printJson, printTable, say } from './output.ts';
import { placementOf } from './placement.ts';

const HEADINGS = ['NAME', 'PROVIDER', 'ACCOUNT', 'REGION', 'SIZE', 'IMAGE', 'TIME TO LIVE'];

export async function list(flags: JsonFlag): Promise<number> {
  const presets = await listPresets(findHome());
  if (flags.json) printJson({ presets });
  else if (presets.length === 0) say('There is no preset. "firstboot presets save" makes one.');
  else printTable([HEADINGS, ...presets.map(toRow)]);
  return 0;
}

export async function save(name: string, flags: PlacementFlags & JsonFlag): Promise<number> {
  const preset = parseOrRefuse(presetSchema, { ...(await placementOf(findHome(), flags)), name });
  await checkAndSavePreset(findHome(), preset);
  if (flags.json) printJson({ preset });
  else print('', `Saved "${preset.name}".`);
  return 0;
}

export async function remove(name: string, flags: JsonFlag): Promise<number> {
  const home = findHome();
  const preset = await findPreset(home, name);
  await removePreset(home, name);
  if (flags.json) printJson({ preset });
  else print('', `Removed "${name}".`);
  return 0;
}

function toRow({ name, provider, account, region, size, image, ttlSeconds }: Preset): string[] {
  const choices = [account, region, size, image].map((choice) => choice ?? '(default)');
  return [name, provider, ...choices, ttlSeconds === null ? 'none' : formatTtl(ttlSeconds)];
}
