import { z } from 'zod';
import { presetSchema } from '../../app/contract/clouds.ts';
import type { Preset } from '../../app/contract/clouds.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Home } from './home.ts';
import { readStored, updateStored } from './json-file.ts';

const PRESETS_VERSION = 1;

const storedSchema = presetSchema.extend({
  /** The terms of its last paid launch. It asks again if they have changed. */
  agreedTo: z.string().optional(),
});
const fileSchema = z.object({ version: z.literal(PRESETS_VERSION), presets: z.array(storedSchema) });
type Stored = z.output<typeof storedSchema>;

export async function listPresets(home: Home): Promise<Preset[]> {
  return (await readAll(home)).map(({ agreedTo: _agreedTo, ...preset }) => preset);
}

export async function findPreset(home: Home, name: string): Promise<Preset> {
  const preset = (await listPresets(home)).find((other) => other.name === name);
  if (preset) return preset;
  throw new FirstbootError(
    'usage',
    'unknown-preset',
    `There is no preset "${name}". "firstboot presets" lists them.`,
  );
}

/** Replaces one of the same name. */
export function savePreset(home: Home, preset: Preset): Promise<void> {
  return change(home, (all) => {
    const old = all.find(({ name }) => name === preset.name);
    return old ? all.with(all.indexOf(old), { ...preset, agreedTo: old.agreedTo }) : [...all, preset];
  });
}

export function removePreset(home: Home, name: string): Promise<void> {
  return change(home, (all) => all.filter((preset) => preset.name !== name));
}

export async function hasAgreed(home: Home, name: string, termsKey: string): Promise<boolean> {
  return (await readAll(home)).some((preset) => preset.name === name && preset.agreedTo === termsKey);
}

export function noteAgreement(home: Home, name: string, termsKey: string): Promise<void> {
  return change(home, (all) =>
    all.map((preset) => (preset.name === name ? { ...preset, agreedTo: termsKey } : preset)),
  );
}

async function readAll(home: Home): Promise<Stored[]> {
  return (await readStored(home.presets, fileSchema, PRESETS_VERSION))?.presets ?? [];
}

function change(home: Home, edit: (all: Stored[]) => Stored[]): Promise<void> {
  return updateStored(home.presets, async () => ({
    version: PRESETS_VERSION,
    presets: edit(await readAll(home)),
  }));
}
