import { FACTS } from './facts.ts';
import { ACCOUNT_TEXTS } from './hover/accounts.ts';
import { SOFTWARE_TEXTS } from './hover/software.ts';
import { SYSTEM_TEXTS } from './hover/system.ts';
import { WORK_TEXTS } from './hover/work.ts';
import { alternativesOf } from './shape.ts';
import type { Shape } from './shape.ts';

const TEXTS = new Map(
  Object.entries({ ...ACCOUNT_TEXTS, ...SOFTWARE_TEXTS, ...SYSTEM_TEXTS, ...WORK_TEXTS }),
);
/** Keys whose nested keys are those of another. */
const TWINS: Record<string, string> = {
  user: 'users',
  merge_type: 'merge_how',
  ubuntu_advantage: 'ubuntu_pro',
  'apt.security': 'apt.primary',
};

/** A JSON Schema for completion and hover. It has no constraints, because diagnostics come from lint. */
export function editorSchema(): object {
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    ...toSchema({ type: ['object'], properties: FACTS.keys }, ''),
  };
}

function toSchema(shape: Shape, path: string): object {
  const { type, items, properties, patternProperties = {}, additionalProperties } = shape;
  const alternatives = alternativesOf(shape).filter(
    (one) => !one.deprecatedIn && (one.type ?? one.enum ?? one.properties),
  );
  const [named] = [...Object.values(patternProperties), additionalProperties].filter(
    (one) => typeof one === 'object',
  );
  const parent = path === '' ? '' : `${TWINS[path] ?? path}.`;
  return {
    ...(type && { type: type.length === 1 ? type[0] : type }),
    ...(shape.enum && { enum: shape.enum }),
    ...(items && { items: toSchema(items, path) }),
    ...(alternatives.length > 0 && { anyOf: alternatives.map((one) => toSchema(one, path)) }),
    ...(named && { additionalProperties: toSchema(named, path) }),
    ...(properties && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([key, inner]) => [
          key,
          { ...toSchema(inner, parent + key), ...describe(inner, parent + key) },
        ]),
      ),
    }),
  };
}

function describe({ deprecatedIn }: Shape, path: string): object {
  const currentPath = deprecatedIn ? path.replaceAll('-', '_') : path;
  const deprecation = deprecatedIn && `Deprecated since cloud-init ${deprecatedIn}.`;
  const modules = Object.entries(FACTS.modules).flatMap(([name, keys]) =>
    keys.includes(path) && !name.endsWith('_config') ? `\`${name}\`` : [],
  );
  const text = [
    currentPath === path ? TEXTS.get(path) : `The old spelling of \`${currentPath}\`.`,
    deprecation,
    modules.length > 0 && `Module: ${modules.join(', ')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
  return {
    ...(text && { description: text, markdownDescription: text }),
    ...(deprecation && { deprecationMessage: deprecation, doNotSuggest: true }),
  };
}
