import type { Stray } from '../../../app/contract/clouds.ts';
import type { CloudId } from '../../../app/contract/launch-terms.ts';
import { formatTimeLeft, plural } from '../../../app/contract/wording.ts';
import { FirstbootError } from '../../../app/errors.ts';
import { needsConsent } from '../../runs/consent.ts';
import { destroyStray, findStrays } from '../../runs/sweep.ts';
import { findHome } from '../../store/home.ts';
import { confirm, hasTerminal } from './ask.ts';
import { EXIT_CODES } from './failure.ts';
import type { JsonFlag } from './options.ts';
import { print, printJson, say, warn } from './output.ts';
import { removeEach } from './removal.ts';

interface Flags extends JsonFlag {
  provider?: CloudId;
  account?: string;
  all?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export async function run(flags: Flags): Promise<number> {
  const home = findHome();
  const { strays, searched, problems } = await findStrays(home, {
    ...flags,
    includesUnexpired: flags.all ?? false,
  });
  if (searched.length === 0)
    throw new FirstbootError(
      'provider',
      'no-account',
      problems.join('\n') || 'There is no such account to look through. "firstboot accounts" lists them.',
    );
  problems.forEach(warn);
  for (const stray of strays) (flags.json ? say : print)('', describe(stray));
  if (strays.length === 0)
    say('', `Nothing of Firstboot's ${flags.all ? 'is' : 'has expired'} in ${searched.join(', ')}.`);

  const doomed = flags.dryRun ? [] : strays;
  if (doomed.length > 0 && !flags.yes) {
    const what = plural(strays.flatMap(({ resources }) => resources).length, 'resource');
    if (!hasTerminal())
      throw needsConsent(`Nothing was destroyed. Without a terminal, destroying ${what} needs --yes.`);
    if (!(await confirm([], `Destroy ${what}?`))) throw needsConsent('Nothing was destroyed.');
  }
  const result = await removeEach(doomed, flags, (stray, onProgress) =>
    destroyStray(home, stray, onProgress),
  );
  if (flags.json) printJson({ found: strays, ...result, searched, problems });
  // A scheduled sweep must not pass for clean when it could not look everywhere.
  return problems.length > 0 ? EXIT_CODES.provider : 0;
}

function describe({ id, provider, account, region, expiresAt, resources }: Stray): string {
  const heading = `${id} on ${provider}:${account}${region ? ` in ${region}` : ''}, ${formatTimeLeft(expiresAt, Date.now())}`;
  return [heading, ...resources.map((resource) => `  ${resource.kind} ${resource.id}`)].join('\n');
}
