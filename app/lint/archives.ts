import { child, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import { readYaml } from '../cloud-config/yaml-reader.ts';
import type { Scope } from './scope.ts';
import { checkDuplicates, reportYamlError } from './yaml.ts';

/** The list itself. The parts in it are checked like any other. */
export function checkArchive(scope: Scope): void {
  const { root, error, duplicates } = readYaml(scope.text, scope.part.origin.file);
  if (error) reportYamlError(scope, error);
  else if (root?.kind !== 'list') {
    const message =
      'An archive must be a list, with a `-` before each part. This one yields no parts, so nothing runs.';
    scope.report('archive-invalid', root?.line ?? 1, message);
  }
  checkDuplicates(scope, duplicates);
  for (const item of itemsOf(root ?? undefined)) {
    if (item.kind !== 'map') continue;
    const content = child(item, 'content');
    if (!content) {
      scope.report('archive-invalid', item.line, 'This entry has no `content`, so its part is empty.');
    } else if (stringOf(content) === undefined && !(content.kind === 'scalar' && content.type === 'binary')) {
      const message =
        'The `content` of this entry is not text, so cloud-init fails on the whole archive. Use a `|` block.';
      scope.report('archive-invalid', item.line, message);
    }
  }
}
