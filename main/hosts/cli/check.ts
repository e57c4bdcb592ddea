import { plural } from '../../../app/contract/wording.ts';
import type { UserData } from '../../../app/delivery/assemble.ts';
import type { CarrierId } from '../../../app/delivery/carriers.ts';
import { FirstbootError } from '../../../app/errors.ts';
import type { Finding } from '../../../app/lint/finding.ts';
import type { TargetId } from '../../../app/lint/targets.ts';
import { checkUserData, refusalAsFindings } from '../../../app/project/check.ts';
import { readInputs } from '../../inputs/read-input.ts';
import { writeFindings } from './findings.ts';
import type { JsonFlag, VariableFlags } from './options.ts';
import { printJson, say } from './output.ts';

interface Flags extends JsonFlag, VariableFlags {
  provider?: CarrierId;
  target?: TargetId;
}

export async function run(paths: string[], flags: Flags): Promise<number> {
  const findings: Finding[] = [];
  for (const path of paths) {
    const userData = await readInputs([path], flags.var ?? {});
    findings.push(...(await checkUserData(userData, flags.target, flags.provider)));
    if (flags.provider) findings.push(...(await checkCarrier(userData, flags.provider)));
  }

  const count = (wanted: Finding['severity']): number =>
    findings.filter(({ severity }) => severity === wanted).length;
  if (flags.json) printJson({ findings });
  else {
    writeFindings(findings, process.stdout);
    say(
      `${plural(count('error'), 'error')} and ${plural(count('warning'), 'warning')} in ${plural(paths.length, 'input')}.`,
    );
  }
  return count('error') > 0 ? 1 : 0;
}

async function checkCarrier(userData: UserData, provider: CarrierId): Promise<Finding[]> {
  const { encode } = await import('../../../app/delivery/encode.ts');
  try {
    return refusalAsFindings(
      (await encode(userData, provider, { allowEmpty: true })).refusal,
      userData.files[0]?.name ?? '',
    );
  } catch (error) {
    // Whatever stops the encoding itself has been reported by lint.
    if (error instanceof FirstbootError) return [];
    throw error;
  }
}
