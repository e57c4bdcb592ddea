import { basename } from 'node:path';
import { CLOUD_IDS } from '../../../app/contract/launch-terms.ts';
import { exportTerraform } from '../../../app/export/terraform.ts';
import { toText } from '../../../app/userdata/bytes.ts';
import { PRIVATE_FILE, findHome } from '../../store/home.ts';
import { replaceFile } from '../../store/replace-file.ts';
import { usage } from './failure.ts';
import { readRequest } from './launch-request.ts';
import type { LaunchFlags } from './launch-request.ts';
import { printBytes, printJson, say } from './output.ts';

export async function run(paths: string[], flags: LaunchFlags & { out?: string }): Promise<number> {
  const { userData, options } = await readRequest(findHome(), paths, flags);
  const provider = CLOUD_IDS.find((id) => id === options.provider);
  if (!provider) throw usage('Name a cloud with --provider, or a preset.');
  const name = basename(paths[0] ?? flags.startupScript ?? '');
  const [main] = await exportTerraform(userData, provider, {
    name,
    checks: options.checks,
    gzip: options.gzip,
    placement: options,
  });
  const bytes = main?.bytes ?? new Uint8Array();
  // It holds the user-data, and so whatever secrets that has.
  if (flags.out) await replaceFile(flags.out, bytes, PRIVATE_FILE);
  if (flags.json) printJson({ format: 'terraform', provider, content: toText(bytes) });
  else if (flags.out) say('', `Wrote ${flags.out}.`);
  else printBytes(bytes);
  return 0;
}
