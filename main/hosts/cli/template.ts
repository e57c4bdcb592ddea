import { isUtf8 } from 'node:buffer';
import { resourceNameSchema } from '../../../app/contract/fleets.ts';
import { asBuffer } from '../../../app/userdata/bytes.ts';
import { browse, diffTemplate, openTemplate, saveTemplate } from '../../fleets/templates.ts';
import { findHome } from '../../store/home.ts';
import type { PlacementFlags } from './cloud-options.ts';
import { usage } from './failure.ts';
import { explainRefusal, readRequest } from './launch-request.ts';
import type { LaunchFlags } from './launch-request.ts';
import type { JsonFlag } from './options.ts';
import { print, printBytes, printJson, printTable, say, warn } from './output.ts';
import { whereOf } from './placement.ts';

export async function list(flags: PlacementFlags & JsonFlag): Promise<number> {
  const home = findHome();
  const { region, templates } = await browse(home, await whereOf(home, flags));
  if (flags.json) printJson({ region, templates });
  else if (templates.length === 0) say('', `There is no template in ${region}.`);
  else printTable([['ID', ''], ...templates.map(({ id, label }) => [id, label === id ? '' : label])]);
  return 0;
}

export async function show(name: string, flags: PlacementFlags & JsonFlag): Promise<number> {
  const home = findHome();
  const { id, files, problems } = await openTemplate(home, await whereOf(home, flags), name);
  problems.forEach(warn);
  if (flags.json) {
    const parts = files.map(({ bytes, ...file }) => {
      const encoding = isUtf8(bytes) ? 'utf-8' : 'base64';
      return { ...file, encoding, content: asBuffer(bytes).toString(encoding) };
    });
    printJson({ id, parts, problems });
  } else if (files.length === 0) say('', `${id} has no user-data.`);
  for (const file of flags.json ? [] : files) {
    if (files.length > 1) print('\n', `==> ${file.name} <==`);
    printBytes(file.bytes);
  }
  return 0;
}

/** Exits 1 if they differ, as `diff` does. */
export async function diff(name: string, paths: string[], flags: LaunchFlags): Promise<number> {
  const home = findHome();
  const { userData, options } = await readRequest(home, paths, flags);
  const { id, patch } = await diffTemplate(home, await whereOf(home, flags), name, userData, options);
  if (flags.json) printJson({ id, isSame: patch === '', patch });
  else if (patch) printBytes(Buffer.from(patch));
  else say('', `${id} has the same user-data.`);
  return patch ? 1 : 0;
}

export async function create(
  name: string,
  paths: string[],
  flags: LaunchFlags & { from?: string },
): Promise<number> {
  const home = findHome();
  const where = await whereOf(home, flags);
  // AWS allows more, and a new version of a template keeps whatever name that has.
  if (where.provider !== 'aws' && !resourceNameSchema.safeParse(name).success)
    throw usage('The name must be 3 to 63 lower-case letters, digits and hyphens, starting with a letter.');
  const { userData, options } = await readRequest(home, paths, flags);
  const id = await saveTemplate(home, {
    name,
    from: flags.from,
    userData,
    options: { ...options, ...where },
  }).catch(explainRefusal);
  if (flags.json) printJson({ id });
  else print('', `Made ${id}. It is yours to keep, and no sweep removes it.`);
  return 0;
}
