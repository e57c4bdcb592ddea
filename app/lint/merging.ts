import { applyJsonPatch } from '../cloud-config/json-patch.ts';
import { emptyConfig, mergeDocument } from '../cloud-config/merge-documents.ts';
import { APPENDING_RULE, MERGE_OPTIONS, MergeError } from '../cloud-config/mergers.ts';
import type { Loss } from '../cloud-config/mergers.ts';
import { entryOf } from '../cloud-config/yaml-nodes.ts';
import type { YamlMap } from '../cloud-config/yaml-nodes.ts';
import { indentOf } from './edits.ts';
import type { Edit } from './edits.ts';
import type { Details } from './report.ts';
import { placeName } from './scope.ts';
import type { Config, Scope } from './scope.ts';
import { closest, excerpt } from './text.ts';

/** Merges the parts as cloud-init does, and reports what is lost on the way. */
export function checkMerging(scopes: Scope[], configs: Config[]): YamlMap {
  const byIndex = new Map(scopes.map((scope) => [scope.index, scope]));
  const roots = new Map(configs.map(({ scope, root }) => [scope, root]));
  let merged = emptyConfig();
  for (const scope of scopes) {
    if (scope.type === 'text/cloud-config-jsonp') merged = applyPatch(scope, merged);
    const root = roots.get(scope);
    if (!root) continue;
    const { headers, origin } = scope.part;
    const step = mergeDocument(merged, root, headers);
    merged = step.root;

    const ruleKey = (entryOf(root, 'merge_how') ?? entryOf(root, 'merge_type'))?.key;
    const reportRule = (message: string, details?: Details): void =>
      ruleKey
        ? scope.report('merge-invalid', ruleKey.line, message, details)
        : scope.reportInFile('merge-invalid', origin.line, message, details);
    if (step.failure !== null)
      reportRule(`cloud-init drops this part, because its merge rule is unusable: ${step.failure}.`);
    for (const option of Object.values(step.rule ?? {}).flat()) {
      if (MERGE_OPTIONS.includes(option)) continue;
      const meant = closest(option, MERGE_OPTIONS);
      reportRule(
        `${excerpt(option)} is not a merge option, so it has no effect.${meant ? ` Did you mean \`${meant}\`?` : ''}`,
        { severity: 'warning' },
      );
    }
    for (const loss of step.losses) reportLoss(scope, loss, byIndex, step.rule !== null);
  }
  return merged;
}

function applyPatch(scope: Scope, merged: YamlMap): YamlMap {
  try {
    return applyJsonPatch(merged, scope.text, scope.part.origin.file, scope.index);
  } catch (error) {
    if (!(error instanceof MergeError)) throw error;
    scope.report('merge-invalid', 1, `cloud-init drops this JSON patch, because ${error.message}.`, {
      severity: scope.isGuess ? 'warning' : 'error',
    });
    return merged;
  }
}

function reportLoss(
  scope: Scope,
  { key, lost, by, isCollection }: Loss,
  scopes: Map<number, Scope>,
  hasRule: boolean,
): void {
  const isOwnLoss = lost.part === scope.index;
  const [here, there] = isOwnLoss ? [lost, by] : [by, lost];
  const other = scopes.get(there.part) ?? scope;
  const place = placeName(other, there.line, scope);
  const what = isOwnLoss
    ? `This ${excerpt(key)} is dropped, because its merge rule keeps the one from ${place}.`
    : `This ${excerpt(key)} replaces the one from ${place}, which then has no effect.`;
  const advice = isCollection ? ` To keep both, merge this part with \`${APPENDING_RULE}\`.` : '';
  const edit: Edit = {
    title: 'Append to the earlier parts',
    rewrite: (line) =>
      line.trimStart().startsWith(key) ? [`${indentOf(line)}merge_how: ${APPENDING_RULE}`, line] : null,
  };
  // A rule that says to replace is taken at its word.
  const severity = hasRule
    ? isOwnLoss
      ? 'warning'
      : 'info'
    : isCollection && !scope.isGuess && !other.isGuess
      ? 'error'
      : 'warning';
  scope.report('part-overwritten', here.line, what + advice, {
    severity,
    edit: isCollection && !hasRule ? edit : undefined,
  });
}
