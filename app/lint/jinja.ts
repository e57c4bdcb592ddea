import { toBytes } from '../userdata/bytes.ts';
import { UNRECOGNISED, typeFromHeader } from '../userdata/formats.ts';
import { replaceText } from './edits.ts';
import { JINJA_HEADER } from './headers.ts';
import { findBadExpression } from './jinja-expressions.ts';
import { RENDERED, renderRoughly } from './jinja-render.ts';
import type { JinjaTag, Rendering } from './jinja-render.ts';
import { moveEdit } from './scope.ts';
import type { Scope } from './scope.ts';
import { closest, excerpt } from './text.ts';

/** The standard keys of instance data. Each is also available without `v1.`. */
export const V1_KEYS = [
  'availability_zone',
  'cloud_id',
  'cloud_name',
  'distro',
  'distro_release',
  'distro_version',
  'instance_id',
  'kernel_release',
  'local_hostname',
  'machine',
  'platform',
  'public_ssh_keys',
  'python_version',
  'region',
  'subplatform',
  'system_platform',
  'variant',
];
const ROOTS = [
  'v1',
  'ds',
  'sys_info',
  'merged_cfg',
  'merged_system_cfg',
  'base64_encoded_keys',
  'sensitive_keys',
  'features',
];
const JINJA_WORDS =
  /^(and|or|not|in|is|if|else|recursive|[tT]rue|[fF]alse|[nN]one|loop|range|dict|namespace|cycler|joiner|lipsum|caller|varargs|kwargs|self)$/;
const DICT_METHODS = ['get', 'items', 'keys', 'values'];
const USUAL_SLIPS = new Map([
  ['hostname', 'local_hostname'],
  ['host_name', 'local_hostname'],
  ['zone', 'availability_zone'],
  ['id', 'instance_id'],
]);

/** Checks a template, and gives a scope for what it renders to, or null if cloud-init drops it. */
export function checkTemplate(scope: Scope): Scope | null {
  const firstLine = scope.text.split('\n', 1)[0] ?? '';
  if (!/^##\s*template:\s*jinja\s*$/i.test(firstLine)) {
    const message = `The very first line must be exactly \`${JINJA_HEADER}\`, or the template is not rendered and is dropped.`;
    const isMisspelt = firstLine.startsWith('#') && /jinja/i.test(firstLine);
    scope.report('header-misspelt', 1, message, {
      edit: isMisspelt
        ? replaceText(`Change to ${JINJA_HEADER}`, firstLine.trimEnd(), JINJA_HEADER)
        : undefined,
    });
    return null;
  }
  const rendering = renderRoughly(scope.text);
  const { text, lines, tags, error } = rendering;
  const foreign = tags.find(({ kind, code }) => kind === 'expression' && /^([.$]|$|\w+ +\.\w)/.test(code));
  const fault = foreign
    ? { line: foreign.line, problem: `${excerpt(`{{${foreign.code}}}`)} is not a Jinja expression` }
    : (error ?? findBadExpression(tags));
  if (fault) {
    const message = `${fault.problem}, so cloud-init drops the whole template. Put text that is not Jinja between \`{% raw %}\` and \`{% endraw %}\`.`;
    scope.report('jinja-syntax', fault.line, message);
    return null;
  }
  checkNames(scope, tags);

  const type = typeFromHeader(toBytes(text.slice(0, 4096))) ?? UNRECOGNISED;
  if (text.trim() === '' || text.trimStart().startsWith(RENDERED)) return null;
  if (type !== UNRECOGNISED && !/^text\/(cloud-config(-jsonp)?|x-shellscript|cloud-boothook)$/.test(type)) {
    const message =
      'A template can render only to a cloud-config, a script or a boothook. cloud-init drops this one.';
    scope.report('mime-unhandled-type', lines[0] ?? 1, message);
    return null;
  }
  return renderedScope(scope, type, rendering);
}

/** The same template with each `if` taking its `else`, or null if that changes nothing. */
export function otherBranches(template: Scope, rendered: Scope): Scope | null {
  const rendering = renderRoughly(template.text, 'else');
  const isComparable =
    rendering.text !== rendered.text && rendering.tags.some(({ keyword }) => keyword === 'else');
  return isComparable ? renderedScope(template, rendered.type, rendering) : null;
}

function renderedScope(scope: Scope, type: string, { text, lines, tags }: Rendering): Scope {
  const inTemplate = (line: number): number => lines[line - 1] ?? lines.at(-1) ?? 1;
  return {
    ...scope,
    type,
    text,
    isGuess: tags.some(({ keyword }) => keyword !== 'raw'),
    report: (rule, line, message, details) =>
      scope.report(rule, inTemplate(line ?? 1), message, moveEdit(details, inTemplate)),
    fileLine: (line) => scope.fileLine(inTemplate(line)),
  };
}

function checkNames(scope: Scope, tags: JinjaTag[]): void {
  const known = new Set([...ROOTS, ...V1_KEYS]);
  for (const { keyword, code } of tags) {
    const declared = { for: code.split(/\sin\s/, 1)[0], set: code.split('=', 1)[0] }[
      keyword as 'for' | 'set'
    ];
    const isDeclaration = /^(macro|call|with|import|from|block|filter)$/.test(keyword);
    for (const [name] of (isDeclaration ? code : typeof declared === 'string' ? declared : '').matchAll(
      /\w+/g,
    ))
      known.add(name);
  }
  // A name that the template tests for is allowed to be missing.
  const guard = /\b(\w{1,64}) *(?:is +(?:not +)?(?:un)?defined|\| *d(?:efault)?\b|or\b)/g;
  const guarded = new Set(tags.flatMap(({ code }) => [...code.matchAll(guard)].map(([, name]) => name)));

  for (const { kind, code, line } of tags) {
    const bare = code
      .replace(/\bv1\[["'](\w+)["']\]/g, 'v1.$1')
      .replace(/"[^"]*"|'[^']*'/g, '""')
      .replace(/\s+/g, ' ');
    if (/\bds\.metadata\b/.test(bare)) {
      scope.report(
        'jinja-undefined',
        line,
        'Instance data has no `ds.metadata`. Did you mean `ds.meta_data`?',
        {
          edit: replaceText('Change to ds.meta_data', 'ds.metadata', 'ds.meta_data'),
        },
      );
    }
    const isPrinted = kind === 'expression' && !/\bif\b/.test(bare);
    // Not attributes, filters, tests or keyword arguments.
    const reference = /(?<![\w.]|\| ?|\bis (?:not )?)([A-Za-z_]\w*)(?!\w| ?=(?!=))(?:\.(\w+))?/g;
    for (const { 0: written, 1: root = '', 2: key, index } of bare.matchAll(reference)) {
      const isBadKey =
        root === 'v1' && key !== undefined && !V1_KEYS.includes(key) && !DICT_METHODS.includes(key);
      const name = isBadKey ? key : root;
      if ((!isBadKey && (known.has(root) || JINJA_WORDS.test(root))) || guarded.has(name)) continue;
      const followsHyphen = /\w-$/.test(bare.slice(Math.max(0, index - 2), index));
      const meant = followsHyphen ? null : (USUAL_SLIPS.get(name) ?? closest(name, V1_KEYS));
      const hint = followsHyphen
        ? ' Jinja reads a hyphen as a minus: write an underscore.'
        : meant
          ? ` Did you mean \`v1.${meant}\`?`
          : '';
      const outcome = isPrinted
        ? 'so the guest gets `CI_MISSING_JINJA_VAR` in its place, or drops the template'
        : 'so it counts as false or empty';
      scope.report(
        'jinja-undefined',
        line,
        `Instance data has no ${excerpt(isBadKey ? written : root)}, ${outcome}.${hint}`,
        {
          severity: isPrinted ? 'error' : 'warning',
          edit: meant && isBadKey ? replaceText(`Change to v1.${meant}`, written, `v1.${meant}`) : undefined,
        },
      );
    }
  }
}
