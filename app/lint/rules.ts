import type { Severity } from './finding.ts';

type Description = readonly [severity: Severity, summary: string];

/** Every rule, by family, with its usual severity. Ids are public: add, never rename. */
export const RULE_FAMILIES = {
  Bytes: {
    'empty-user-data': ['error', 'A file or part holds nothing, as when a variable rendered to nothing.'],
    'byte-order-mark': ['error', 'A UTF-8 byte order mark hides the first line from cloud-init.'],
    'utf-16': ['error', 'The file is UTF-16, as PowerShell writes it.'],
    'not-utf-8': ['error', 'Text in another encoding, such as Latin-1.'],
    'already-base64': ['error', 'The content is base64, so a tool that encodes it would do so twice.'],
    'double-gzip': ['error', 'Compressed twice, where cloud-init unpacks once.'],
    'gzip-ruined': ['error', 'Gzip that went through a UTF-8 string.'],
    'gzip-damaged': ['error', 'Gzip that is cut short or corrupt.'],
    'escaped-newlines': ['error', 'The whole file is one line with `\\n` in it, as from a JSON string.'],
    'not-checked': ['info', 'A part is too large, or its shell too deeply nested, to be looked into.'],
  },
  'Headers and formats': {
    'header-missing': ['error', 'No first line that cloud-init knows, so the content is ignored.'],
    'header-misspelt': ['error', 'A first line that is nearly a header, such as `# cloud-config`.'],
    'header-not-first': ['error', 'A header below other text, where it is only a comment.'],
    'shebang-missing': ['error', 'A script or boothook without a `#!` line.'],
    'shebang-not-first': ['error', 'White space before `#!`.'],
    'shebang-invalid': ['error', 'A `#!` line that names no program that the kernel can start.'],
    'archive-invalid': ['error', 'A `#cloud-config-archive` that is not a list of parts.'],
    'include-invalid': ['error', 'A line of an `#include` that is not a URL.'],
    'part-handler-invalid': ['error', 'A part handler without `list_types` or `handle_part`.'],
  },
  YAML: {
    'yaml-syntax': ['error', 'PyYAML cannot read the document, so all of it is dropped.'],
    'yaml-tab': ['error', 'A tab outside quotes and block text, which PyYAML rejects.'],
    'not-a-mapping': ['error', 'A cloud-config that is a list or a string instead of keys.'],
    'duplicate-key': ['error', 'A key appears twice, and the second silently replaces the first.'],
    'value-changes-type': [
      'warning',
      'An unquoted value becomes a boolean, number or date. An error if that changes it.',
    ],
    'command-is-mapping': ['error', 'A colon and a space turn a command into a mapping.'],
    'comment-cuts-value': ['error', 'A ` #` inside an unquoted command starts a YAML comment.'],
    'lines-joined': ['error', 'YAML folds the lines of a script or file into one.'],
    'list-command-not-shell': [
      'error',
      'Pipes, redirections or a whole command line inside a list-form command.',
    ],
  },
  Schema: {
    'unknown-key': [
      'warning',
      'cloud-init ignores the key. An error if it is a misspelt or misplaced known key.',
    ],
    'wrong-type': ['warning', 'A value of the wrong kind. An error if its module cannot use it.'],
    'invalid-value': ['warning', 'A value outside what the key allows.'],
    'missing-key': ['warning', 'A required key is absent.'],
    deprecated: ['warning', 'A key or form that cloud-init has deprecated.'],
    'needs-newer-cloud-init': ['warning', 'A key that the target image may be too old for.'],
  },
  'Written files': {
    'permissions-decimal': ['error', '`permissions: 644` is a decimal number, which is mode 1204.'],
    'permissions-invalid': ['error', 'Permissions that are not an octal mode.'],
    'content-encoding': ['error', 'Content that does not match its `encoding`.'],
    'path-invalid': ['warning', 'A path that is relative, starts with `~` or names a folder.'],
    'file-overwritten': ['warning', 'Two entries write the same path.'],
    'script-crlf': ['error', 'A script whose CR or CRLF line ends cloud-init does not convert.'],
    'script-not-executable': ['error', 'A written script is run without permission to execute.'],
  },
  Shell: {
    'shell-syntax': ['error', 'The shell cannot parse the script, and stops there.'],
    'heredoc-unterminated': ['error', 'A here-document never ends, and swallows the commands after it.'],
    'shell-spacing': ['error', 'A missing or extra space, as in `[-f x]` or `NAME = value`.'],
    'smart-quotes': ['error', 'Curly quotes, long dashes or invisible spaces from a word processor.'],
    bashism: ['warning', 'Bash syntax under `sh`. An error if the target image has dash.'],
    'interactive-prompt': [
      'error',
      'A command asks a question or needs a terminal. A warning if it only may.',
    ],
    'missing-environment': ['warning', "`$HOME`, `$USER` or `~`, which cloud-init's environment lacks."],
    'unset-variable': ['warning', 'A variable that nothing sets.'],
    'user-switch': [
      'warning',
      'A bare `su`, `sudo -i` or `sudo cd`, which does not affect the following lines.',
    ],
    'wrong-distribution': ['error', 'A package manager or group that the target image does not have.'],
  },
  Templates: {
    'unrendered-placeholder': [
      'error',
      'A placeholder that Terraform or another tool never filled. A warning if unsure.',
    ],
    'variable-not-set': ['error', 'A project variable, or a value of a `.tftpl` file, that has no value.'],
    'jinja-header-missing': ['error', 'Jinja in a file whose first line is not `## template: jinja`.'],
    'jinja-syntax': ['error', 'The template cannot be rendered, so it is dropped.'],
    'jinja-undefined': ['error', 'A variable that instance data does not have.'],
  },
  Order: {
    'owner-not-yet-created': ['error', 'A file is given to a user or group that is created later.'],
    'home-owned-by-root': [
      'warning',
      'A file is written into a home before its user exists, so root owns the home.',
    ],
    'used-before-created': ['error', 'A command needs a file, user or package that comes later.'],
    'script-order': ['info', 'Scripts run in the order of their file names, not of their parts.'],
    deadlock: ['error', 'A command waits for cloud-init, which is waiting for the command.'],
    'never-ends': ['warning', 'A command stays in the foreground, so cloud-init never finishes.'],
    'reboot-cuts-short': ['error', 'A reboot or shutdown with work still to do.'],
    'reboot-loop': ['error', 'A reboot in something that runs on every boot.'],
    'exit-cuts-short': ['error', '`exit` or `exec` in one item ends the items after it.'],
  },
  Access: {
    'default-user-dropped': ['error', '`users` without `default`. Advice only, if there is another way in.'],
    'user-not-created': [
      'error',
      '`useradd` fails: a group has the name of the user, or the shell is not a path.',
    ],
    'ssh-key-invalid': ['error', 'An authorized key that is cut short, or is not a public key.'],
    'ssh-locked-out': ['error', 'SSH is stopped, or set to refuse the launch key.'],
    'firewall-blocks-ssh': ['error', 'A firewall is turned on with no rule for SSH.'],
    'password-unusable': ['warning', 'A password that is locked, or is not the hash that its key expects.'],
    'sudo-rule-invalid': ['error', 'A `sudo` value that is not a sudoers rule.'],
  },
  Parts: {
    'mime-invalid': [
      'error',
      'MIME that cannot be split: no version header, or a boundary that does not match.',
    ],
    'mime-unhandled-type': ['error', 'A part whose type has no handler, so it is skipped.'],
    'mime-type-mismatch': ['error', 'A part whose label sends it to the wrong handler.'],
    'mime-non-ascii': ['error', 'Non-ASCII text in a part that is not base64, or in a gzip part.'],
    'merge-invalid': ['error', 'A merge rule or JSON patch that makes cloud-init drop the part.'],
    'part-overwritten': [
      'error',
      "One part's value or script replaces another's. A warning for a single value.",
    ],
  },
  Secrets: {
    'secret-in-user-data': [
      'warning',
      'A private key or token, which any process on the guest can read. Advice for a password.',
    ],
  },
  Providers: {
    'over-limit': ['error', "The user-data is over the provider's limit, even compressed."],
    'not-text': ['error', 'Bytes that are not text, for a provider that carries only text.'],
  },
} as const satisfies Record<string, Record<string, Description>>;

type Families = typeof RULE_FAMILIES;
export type RuleId = { [Family in keyof Families]: keyof Families[Family] }[keyof Families];

export const RULES = Object.assign({}, ...Object.values(RULE_FAMILIES)) as Record<RuleId, Description>;
