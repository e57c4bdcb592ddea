import type { JinjaTag } from './jinja-render.ts';
import { closest, excerpt } from './text.ts';

// Jinja's own. cloud-init adds none, so those of Ansible and Salt are missing.
const FILTERS =
  `abs attr batch capitalize center count d default dictsort e escape filesizeformat first float forceescape
  format groupby indent int items join last length list lower map max min pprint random reject rejectattr replace
  reverse round safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper
  urlencode urlize wordcount wordwrap xmlattr`.split(/\s+/);
const OPERATOR_WORD = /^(and|or|not|in|is|if|else)$/;

/** The first tag that Jinja cannot compile. */
export function findBadExpression(tags: readonly JinjaTag[]): { line: number; problem: string } | null {
  for (const tag of tags) {
    const problem = problemIn(tag);
    if (problem !== null) return { line: tag.line, problem };
  }
  return null;
}

function problemIn({ kind, keyword, code }: JinjaTag): string | null {
  const bare = code.replace(/"(?:[^"\\]|\\.){0,4096}"|'(?:[^'\\]|\\.){0,4096}'/g, '""').replace(/\s+/g, ' ');
  for (const [, name = ''] of bare.matchAll(/\| ?(\w+)/g)) {
    if (FILTERS.includes(name)) continue;
    const meant = closest(name, FILTERS);
    return `Jinja has no filter ${excerpt(name)}${meant ? ` (did you mean \`${meant}\`?)` : ''}`;
  }
  if (keyword === 'if' || keyword === 'elif') {
    if (/^[^(]*[^=!<>(]=(?!=)/.test(bare)) return 'A comparison needs `==`';
    if (/&&|\|\|/.test(bare)) return 'Jinja writes `and` and `or`';
  }
  const [, first = '', second = ''] = (kind === 'expression' && /^([\w.]+) ([A-Za-z_]\w*)/.exec(bare)) || [];
  const lacksOperator = second !== '' && !OPERATOR_WORD.test(first) && !OPERATOR_WORD.test(second);
  return lacksOperator ? `${excerpt(`{{ ${code} }}`)} is not a Jinja expression` : null;
}
