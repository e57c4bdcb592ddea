import { child, itemsOf, stringOf } from '../cloud-config/yaml-nodes.ts';
import { replaceText } from './edits.ts';
import type { Config } from './scope.ts';
import { closest, excerpt } from './text.ts';

// Placeholders have rules of their own.
const UNFILLED = /[$<{@]|__|JINJA/;

/** Values that suit the schema, and that their module then fails on. */
export function checkValues(config: Config): void {
  checkPackages(config);
  checkTimezone(config);
}

function checkPackages({ scope, root }: Config): void {
  const packages = child(root, 'packages');
  for (const node of packages?.kind === 'scalar' ? [packages] : itemsOf(packages)) {
    const text = stringOf(node) ?? '';
    if (!/^[a-z][\w.+-]*(,| +(- )?[a-z])/.test(text) || UNFILLED.test(text)) continue;
    const message = `${excerpt(text)} is taken as the name of one package, so none of it is installed. Give each package an item of its own.`;
    scope.report('invalid-value', node.line, message, { severity: 'error' });
  }
}

function checkTimezone({ scope, root }: Config): void {
  const node = child(root, 'timezone');
  const name = stringOf(node)?.trim();
  if (!node || name === undefined || UNFILLED.test(name) || /^(Etc\/|posix\/|right\/|UTC$)/.test(name))
    return;
  const zones = Intl.supportedValuesOf('timeZone');
  if (zones.includes(name)) return;
  const meant = closest(name, [...zones, 'UTC']);
  // The list leaves out aliases. Intl ignores case, and the guest's file system does not.
  if (meant?.toLowerCase() !== name.toLowerCase() && isTimezone(name)) return;
  const message = `${excerpt(name)} is not a known time zone, so setting it fails.${meant ? ` Did you mean \`${meant}\`?` : ''}`;
  scope.report('invalid-value', node.line, message, {
    // The guest may know a zone that is newer than this list.
    severity: meant ? 'error' : 'warning',
    edit: meant ? replaceText(`Change to ${meant}`, name, meant) : undefined,
  });
}

function isTimezone(timeZone: string): boolean {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone !== '';
  } catch {
    return false;
  }
}
