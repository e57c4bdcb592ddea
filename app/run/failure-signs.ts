/** A line of output that reads like a command giving up. Whether it was the user's command is decided later. */
export interface FailureSign {
  /** The program that printed it, or that the shell could not run. Empty if the message does not say. */
  program: string;
  /** Set when the shell itself complained, which names the script and the line. */
  script: { path: string; line: number } | null;
}

// dash prints "script: 3: …" and bash "script: line 3: …".
const SHELL_COMPLAINT =
  /^([^\s:]*\/[^\s:]+|[\w.-]+\.sh|-?(?:ba|da)?sh): (?:-c: |eval: )?(?:line )?(\d+): (?:([^\s:]+):)?/;
// A job that the script ended itself, or bash quoting the line that it could not parse.
const SHELL_CHATTER = /: \d+ (?:Terminated|Hangup|Done)|: warning: |line \d+: `|write error: Broken pipe/;
const PROGRAM_MESSAGE = /^(?:\/[\w./-]+\/)?([A-Za-z][\w.+-]*)(?: \(child\))?: +(.+)/;

const GIVING_UP = new RegExp(
  [
    'no such file or directory',
    'permission denied',
    'operation not permitted',
    'read-only file system',
    'no space left',
    '(?:is|not) a directory',
    'file exists',
    'directory not empty',
    "^(?:cannot|can't|could not|couldn't|unable to|failed to|fatal|error:|error )",
    '^(?:invalid|unrecogni[sz]ed|unknown|illegal|missing) ',
    '(?:does not|already) exists?',
    'not found$',
    'not in gzip format',
    'not specified; omitting',
    'exiting with failure',
    '^-e expression #',
    '^\\(\\d+\\) ',
    'command not found',
    'no such (?:user|group|process|device)',
    'no valid OpenPGP data',
    'missing operand',
    'pam_chauthtok\\(\\) failed',
    '^\\[emerg\\]',
    '^(?:download|command|write|read) (?:failed|error)',
  ].join('|'),
  'i',
);
const SURVIVABLE =
  /^(?:warning|note|notice|info|debug|hint)\b|\bignor(?:ed|ing)\b|\bretrying\b|\bskipping\b/i;

// These complain on most machines, and go on.
const CHATTER =
  /^(?:debconf|dpkg-preconfigure|invoke-rc\.d|locale|mesg|perl|stty|tput): |^sudo: unable to (?:resolve host|send audit)|cannot set terminal process group|^tar: Removing leading/;

// Programs that do not sign their last words.
const UNSIGNED: readonly (readonly [program: string, pattern: RegExp])[] = [
  [
    'apt',
    /^(?:E: |Error: (?:Unable to (?:locate|fetch|correct)|Package |Sub-process|Could not get lock)|Do you want to continue\? \[Y\/n\] Abort\.)/,
  ],
  ['dnf', /^Error: (?:Unable to find a match|Nothing to do|Failed to download)/],
  ['git', /^fatal: /],
  ['wget', /^Connecting to \S+.*\.\.\. failed: |^\d{4}-\d\d-\d\d [\d:]+ ERROR \d{3}: /],
  ['sha256sum', /^sha256sum: WARNING: .* did NOT match/],
  ['sha512sum', /^sha512sum: WARNING: .* did NOT match/],
  ['timedatectl', /^Failed to set time zone: /],
  ['hostnamectl', /^Could not set (?:\w+ )?(?:hostname|property): /],
  ['ip', /^RTNETLINK answers: |^Cannot find device "/],
  ['snap', /^error: (?:snap "[^"]+" not found|cannot (?:install|communicate with server))/],
  [
    'systemctl',
    /^(?:Failed to (?:start|restart|reload|enable|stop|disable) (?:unit|\S+:)|Job for \S+ failed)/,
  ],
  ['docker', /^(?:docker: )?(?:Error response from daemon|Cannot connect to the Docker daemon)/],
  ['pip', /^(?:ERROR: (?:No matching distribution|Could not install)|error: externally-managed-environment)/],
  ['npm', /^npm (?:ERR!|error) code /],
  ['make', /^make(?:\[\d+\])?: \*\*\* /],
];

export function readFailureSign(text: string): FailureSign | null {
  const shell = SHELL_COMPLAINT.exec(text);
  if (shell) {
    const script = { path: shell[1] ?? '', line: Number(shell[2]) };
    return SHELL_CHATTER.test(text) ? null : { program: shell[3] ?? '', script };
  }
  if (CHATTER.test(text)) return null;

  const unsigned = UNSIGNED.find(([, pattern]) => pattern.test(text));
  if (unsigned) return { program: unsigned[0], script: null };

  const [, program, message] = PROGRAM_MESSAGE.exec(text) ?? [];
  if (!program || !message || SURVIVABLE.test(program) || SURVIVABLE.test(message)) return null;
  return GIVING_UP.test(message) ? { program, script: null } : null;
}
