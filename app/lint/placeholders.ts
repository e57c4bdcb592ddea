import { eachScalar, lineInScalar } from '../cloud-config/yaml-nodes.ts';
import type { Boot } from './boot.ts';
import { insertAbove } from './edits.ts';
import { JINJA_HEADER } from './headers.ts';
import { V1_KEYS } from './jinja.ts';
import type { Report } from './report.ts';
import type { Config, Scope } from './scope.ts';
import type { Script } from './shell/script.ts';
import { excerpt, lineFinder } from './text.ts';

const INSTANCE_DATA = new RegExp(
  `\\{(?:\\{|%-? *(?:if|for \\w+ in|set \\w+ *=))-? *(?:(?:v1|ds|sys_info|merged_cfg)[.[]|(?:${V1_KEYS.filter((key) => key.includes('_')).join('|')})\\b)[^\\n}]{0,80}\\}{0,2}`,
  'g',
);
/** Syntax that belongs to one tool, and so means the same wherever it stands. */
const FOREIGN: [pattern: RegExp, tool: string][] = [
  [
    /(?<!\$)\$\{(?:var|local|module|data|each|count|(?:aws|azurerm|google|digitalocean|hcloud|random|tls)_\w+)\.[^}\n]{1,80}\}/g,
    'Terraform',
  ],
  [
    /\$\{(?:jsonencode|yamlencode|base64encode|filebase64|templatefile|indent|join|file)\([^}\n]{1,80}\}/g,
    'Terraform',
  ],
  [/%\{~? *(?:if|for) [^}\n]{1,80}\}/g, 'Terraform'],
  [/\$\{AWS::\w+\}|\{\{resolve:[\w-]+:/g, 'CloudFormation'],
  [/\$\{Token\[[\w.]{1,80}\]\}/g, 'The AWS CDK'],
  [/\$\{\{ *(?:secrets|env|vars|inputs|github)\.[\w.-]{1,80} *\}\}/g, 'GitHub Actions'],
  [
    /Calling \[toString\] on an \[Output<T>\]|Calling __str__ on an Output\[T\]|\[object (?:Object|Promise)\]/g,
    'The program that built this',
  ],
];
const FILL_ME_IN =
  /<(?:your|insert|replace|paste|my)[-_ ][\w -]{1,40}>|\b(?:YOUR_[A-Z_]{1,40}_HERE|REPLACE_?ME|CHANGE_ME)\b/i;
// What `sed` or `envsubst` should have replaced before the launch.
const WHOLE_VALUE_MARKER = /^(?:\$[A-Za-z_]\w{2,40}|__[A-Z_]{2,40}__|@@?[A-Z_]{2,40}@@?)$/;
const SED_MARKER = /\b__[A-Z][A-Z_]{2,40}__\b|@@[A-Z_]{2,40}@@/;
const SETTING_PLACEHOLDER =
  /^[ \t]*[\w.-]{1,60} ?[=:] ?["']?(\$\{[a-z]\w{0,60}\}|\{\{ ?[a-z]\w{0,60} ?\}\})["']?$/gm;
// Files of settings, but not those of programs that have variables of their own.
const PLAIN_SETTINGS =
  /^(?!.*(nginx|logstash|templ|ansible|asterisk)).*(\.(env|conf|cfg|ini|toml|txt)|\/environment)$/;
const TEMPLATE_SYNTAX =
  /\$\{[A-Za-z_][\w.-]{0,80}\}|\{\{ *[A-Za-z_][\w.]{0,80} *(?:\|[^}\n]{1,80})?\}\}|<%=[^%\n]{1,80}%>/;
// Values that cloud-init, or the program that reads them, fills in itself, or that other rules cover.
const HAS_OWN_SYNTAX =
  /^(runcmd|bootcmd|final_message|disable_root_opts|apt\.(sources|conf|disable_suites)|yum_repos|zypper|phone_home\.url|ntp\.config|rsyslog|power_state\.condition|snap|ansible|puppet|salt_minion|chef|lxd|wireguard|autoinstall|output|fs_setup\.cmd|write_files\.content)/;
const GO_TEMPLATE_WORDS = /^\{\{ *(end|else|json|range|println)\b/;
// These are handed template syntax on purpose.
const HANDLES_TEMPLATES =
  /^(sed|awk|perl|grep|cloud-init|ansible[\w-]*|jinja2?|j2|docker|podman|kubectl|helm|gomplate|consul-template|python3?)$/;

/** Works on the text, so that it also finds what has broken the YAML or the shell. */
export function checkPlaceholders(text: string, report: Report): void {
  const lineAt = lineFinder(text);
  for (const [pattern, tool] of FOREIGN) {
    for (const { 0: found, index } of text.matchAll(pattern)) {
      if (isInComment(text, index)) continue;
      // The file that is being written may be JavaScript or Terraform itself, so the shell and schema rules give the errors.
      const message = `${tool} should have replaced ${excerpt(found)}, but it reaches the guest as it stands.`;
      const isJavaScript =
        /^\$\{(data|module|local|count|each|join|file)/.test(found) && lineBefore(text, index).includes('`');
      if (!isJavaScript) report('unrendered-placeholder', lineAt(index), message, { severity: 'warning' });
    }
  }
}

export function checkJinjaHeader({ part, text, type, report }: Scope): void {
  // A written file with the header is a template that cloud-init renders later.
  if (
    part.type === 'text/jinja2' ||
    /## ?template: ?jinja/i.test(text.slice(text.indexOf('write_files') >>> 0))
  )
    return;
  const lineAt = lineFinder(text);
  const misplaced = /^## template: jinja/m.exec(text);
  // A comment that quotes the header marks a snippet, whose author expects it to be added.
  const isSnippet = !misplaced && /^#.+`## template: jinja`/m.test(text);
  const canAddHeader =
    !misplaced && part.origin.container === 'file' && !part.declaredType && !type.includes('include');
  for (const { 0: found, index } of text.matchAll(INSTANCE_DATA)) {
    if (isInComment(text, index) || lineBefore(text, index).includes('cloud-init query')) continue;
    const cause = misplaced
      ? `\`${JINJA_HEADER}\` is not the first line`
      : `the first line is not \`${JINJA_HEADER}\``;
    report(
      'jinja-header-missing',
      lineAt(index),
      `${excerpt(found)} reaches the guest as it stands, because ${cause}.`,
      {
        severity: isSnippet ? 'warning' : 'error',
        edit: canAddHeader ? { ...insertAbove(`Add ${JINJA_HEADER}`, JINJA_HEADER), line: 1 } : undefined,
      },
    );
  }
}

function lineBefore(text: string, index: number): string {
  const window = text.slice(Math.max(0, index - 200), index);
  return window.slice(window.lastIndexOf('\n') + 1);
}

function isInComment(text: string, index: number): boolean {
  return /^\s*#/.test(lineBefore(text, index));
}

function isCoveredElsewhere(found: string): boolean {
  return found.search(INSTANCE_DATA) >= 0 || GO_TEMPLATE_WORDS.test(found);
}

/** Nothing on the guest expands a host name, a user or a package. */
export function checkConfigPlaceholders({ scope, root }: Config): void {
  eachScalar(root, (scalar, keys) => {
    const path = keys.join('.');
    const { text } = scalar;
    // A file whose whole content is one placeholder was meant to be filled.
    const isWholeContent = path === 'write_files.content' && TEMPLATE_SYNTAX.exec(text)?.[0] === text.trim();
    if (HAS_OWN_SYNTAX.test(path) && !isWholeContent) return;
    const match =
      TEMPLATE_SYNTAX.exec(text) ??
      FILL_ME_IN.exec(text) ??
      (path.includes('passw') ? null : WHOLE_VALUE_MARKER.exec(text));
    if (!match || isCoveredElsewhere(match[0])) return;
    const line = lineInScalar(scalar, lineFinder(text)(match.index));
    scope.report(
      'unrendered-placeholder',
      line,
      `${excerpt(match[0])} was never filled in, so ${excerpt(path)} gets it as it stands.`,
      {
        severity: /^\$?\{/.test(match[0]) && !isWholeContent ? 'error' : 'warning',
      },
    );
  });
}

/** A setting whose whole value is a placeholder, where no command could fill it in later. */
export function checkFilePlaceholders({ files, scripts }: Boot): void {
  const mayFill = scripts.some(({ calls }) =>
    calls.some(({ name }) => /^(envsubst|sed|perl|j2|jinja2?|gomplate|eval|source|\.)$/.test(name)),
  );
  for (const { path, text, report } of mayFill ? [] : files) {
    if (text === null || path.length > 4096 || !PLAIN_SETTINGS.test(path)) continue;
    const lineAt = lineFinder(text);
    const ownNames = new Set(
      [...text.matchAll(/^[ \t]*([\w.-]{1,60}) ?[=:] ?(?!["']?[${ ])/gm)].map(([, name]) => name),
    );
    for (const { 1: found = '', index } of text.matchAll(SETTING_PLACEHOLDER)) {
      if (isCoveredElsewhere(found) || ownNames.has(found.replace(/\W/g, ''))) continue;
      const message = `${excerpt(found)} looks like a placeholder that was never filled in, and ${excerpt(path)} gets it as it stands.`;
      report('unrendered-placeholder', lineAt(index), message, { severity: 'warning' });
    }
  }
}

export function checkScriptPlaceholders(script: Script): void {
  if (script.stage === 'never' || script.scope.part.type === 'text/jinja2') return;
  const replacesText = script.calls.some(({ name }) => name === 'sed' || name === 'perl');
  for (const { node, name, args } of script.calls) {
    const command = args.join(' ');
    const found = HANDLES_TEMPLATES.test(name)
      ? undefined
      : (
          /\{\{ *(?:\.Values\.)?[A-Za-z_][\w.]{0,80} *(?:\|[^}\n]{1,80})?\}\}|\{% (?:if|for) [^%\n]{1,80}%\}|<%=[^%\n]{1,80}%>/.exec(
            command,
          ) ??
          FILL_ME_IN.exec(command) ??
          (replacesText ? null : SED_MARKER.exec(command))
        )?.[0];
    if (found === undefined || isCoveredElsewhere(found)) continue;
    script.report(
      'unrendered-placeholder',
      node,
      `${excerpt(found)} looks like a placeholder that was never filled in, and \`${name}\` gets it as it stands.`,
      {
        severity: 'warning',
      },
    );
  }
  for (const { type, node } of script.visits) {
    if (
      type === 'Assignment' &&
      /^\w+=["']?\{\{ *[A-Za-z_]/.test(node.text) &&
      !isCoveredElsewhere(node.text)
    ) {
      script.report(
        'unrendered-placeholder',
        node,
        `${excerpt(node.name)} is set to a placeholder that was never filled in.`,
        { severity: 'warning' },
      );
    } else if (
      node.type === 'SimpleExpansion' &&
      node.text === '$$' &&
      /^\{[A-Za-z_]/.test(script.text.slice(node.end, node.end + 2))
    ) {
      const message =
        '`$${` is how a Terraform template spells `${`. This file was not rendered, so the shell reads `$$` as its process id.';
      script.report('unrendered-placeholder', node, message);
    }
  }
}
