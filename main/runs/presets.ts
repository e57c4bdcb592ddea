import type { Preset } from '../../app/contract/clouds.ts';
import { launchSchema } from '../../app/contract/launch.ts';
import { findProvider } from '../providers/registry.ts';
import type { Home } from '../store/home.ts';
import { savePreset } from '../store/presets.ts';

/** Choices that cannot go together are refused now, rather than at each launch. */
export async function checkAndSavePreset(home: Home, preset: Preset): Promise<void> {
  (await findProvider(preset.provider)).check(launchSchema.parse(preset));
  await savePreset(home, preset);
}
