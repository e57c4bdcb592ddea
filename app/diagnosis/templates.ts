import { toText } from '../userdata/bytes.ts';
import { cause } from './observation.ts';
import type { Details, Observation } from './observation.ts';
import type { Source, SourcePart } from './source.ts';

interface Scene {
  source: Source;
  details: Details;
}

/** Whole tags are blanked out of a template's text, so one that is left is broken. */
export function unclosedTag({ text }: SourcePart): number | null {
  return text.split('\n').findIndex((line) => /\{[{%#]/.test(line)) + 1 || null;
}

export function templateIgnored(
  [, name, reason = '']: RegExpExecArray,
  { source, details }: Scene,
): Observation[] {
  const part = source.partNamed(name);
  const missing = /'(\w+)' is undefined|has no attribute '(\w+)'/.exec(reason);
  const line =
    Number(/ on line (\d+)/.exec(reason)?.[1]) ||
    (part && lineOfVariable(part, missing?.[1] ?? missing?.[2]));
  const fix = missing
    ? LIST_VARIABLES
    : 'Mend the Jinja syntax. Text that only looks like Jinja goes inside {% raw %} and {% endraw %}.';
  const message = `cloud-init dropped the template, because it does not render: ${reason.replace(/^.*syntax error: /, '')}.`;
  return [cause('user-data-ignored', message, { ...details, ...part?.placeOf(line ?? null), fix })];
}

const LIST_VARIABLES = '`cloud-init query --all` in the guest lists the variables that exist.';

export function undefinedVariables(
  [, name, list = '']: RegExpExecArray,
  { source, details }: Scene,
): Observation[] {
  const part = source.partNamed(name);
  return [...list.matchAll(/'(\w+)/g)].map(([, variable]) =>
    cause(
      'jinja-undefined',
      `The template uses \`${variable}\`, which does not exist, so it became CI_MISSING_JINJA_VAR/${variable}.`,
      {
        ...details,
        ...part?.placeOf(lineOfVariable(part, variable)),
        fix: LIST_VARIABLES,
      },
    ),
  );
}

function lineOfVariable({ part }: SourcePart, variable: string | undefined): number | null {
  if (!variable) return null;
  const use = new RegExp(`\\{[{%][^}]*\\b${variable}\\b`);
  return (
    toText(part.content)
      .split('\n')
      .findIndex((line) => use.test(line)) + 1 || null
  );
}
