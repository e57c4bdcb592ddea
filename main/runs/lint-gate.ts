import type { LaunchOptions } from '../../app/contract/launch.ts';
import { formatPlace, plural } from '../../app/contract/wording.ts';
import type { UserData } from '../../app/delivery/assemble.ts';
import { FirstbootError } from '../../app/errors.ts';
import type { Finding } from '../../app/lint/finding.ts';
import { lint } from '../../app/lint/lint.ts';
import type { LintOptions } from '../../app/lint/lint.ts';
import { inAttachment } from '../../app/project/attachments.ts';
import { inSavedFile } from '../../app/userdata/source.ts';
import type { SourceFile } from '../../app/userdata/source.ts';

export class LintRefusal extends FirstbootError {
  readonly findings: Finding[];

  constructor(errors: Finding[], findings: Finding[]) {
    const places = [...new Set(errors.map((error) => `${formatPlace(error)} ${error.rule}`))].slice(0, 3);
    super(
      'refused',
      'lint-errors',
      `Not launched: lint found ${plural(errors.length, 'error')} (${places.join(', ')}).`,
    );
    this.findings = findings;
  }
}

/** Lints the files after their repairs. An error refuses the launch unless it is forced. */
export async function passLint(
  files: SourceFile[],
  { attachments = [] }: UserData,
  where: LintOptions,
  options: LaunchOptions,
): Promise<Finding[]> {
  if (options.verbatim) return [];
  const findings = (await lint(files, where))
    .filter(({ rule }) => !(options.allowEmpty && rule === 'empty-user-data'))
    .map(({ fix: _fix, ...finding }) => inAttachment(inSavedFile(finding, files), attachments));
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (errors.length > 0 && !options.force) throw new LintRefusal(errors, findings);
  return findings;
}
