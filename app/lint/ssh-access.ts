import { child, entryOf, isOff } from '../cloud-config/yaml-nodes.ts';
import { userNames } from './boot.ts';
import type { Boot, Step } from './boot.ts';
import { replaceText } from './edits.ts';
import type { Report } from './report.ts';
import { operandsOf } from './shell/calls.ts';
import { defaultUsersOf } from './targets.ts';
import { excerpt } from './text.ts';

const SSH_UNIT = /^sshd?(\.service|\.socket)?$/;
const SSHD_CONFIG = /^\/etc\/ssh\/sshd_config(\.d\/.*\.conf)?$/;

/** Commands and sshd settings that shut SSH out. */
export function checkSshAccess(boot: Boot): void {
  const { steps } = boot;
  const created = steps.flatMap(({ call }) =>
    /^(useradd|adduser|usermod)$/.test(call.name) ? call.args : [],
  );
  const users = new Set([...userNames(boot.config), ...defaultUsersOf(boot.target), 'root', ...created]);
  checkService(steps);
  for (const step of steps) checkCommand(boot, users, step);
  for (const file of boot.files)
    if (SSHD_CONFIG.test(file.path)) checkSshdConfig(boot, users, file.text ?? '', file.report);
  const publicKeys = entryOf(boot.config, 'allow_public_ssh_keys');
  if (
    publicKeys &&
    isOff(publicKeys.value) &&
    !child(boot.config, 'ssh_authorized_keys') &&
    !child(boot.config, 'users')
  ) {
    const message =
      'This keeps the launch key off the guest, and no other key is given, so nobody can log in over SSH.';
    boot.reportAt('ssh-locked-out', publicKeys.key, message, { severity: 'warning' });
  }
}

function checkService(steps: Step[]): void {
  const verbOn = ({ call }: Step): string => {
    const operands = operandsOf(call);
    if (!operands.some((operand) => SSH_UNIT.test(operand))) return '';
    return (call.name === 'systemctl' ? operands[0] : call.name === 'service' ? operands[1] : '') ?? '';
  };
  // Stopping it for a moment, or swapping the socket for the service, is common.
  if (steps.some((step) => /^(start|restart|enable|unmask)$/.test(verbOn(step)))) return;
  const stop = steps.find((step) => /^(stop|disable|mask)$/.test(verbOn(step)));
  stop?.script.report(
    'ssh-locked-out',
    stop.call.node,
    'This turns SSH off and nothing turns it on again, so nobody can log in or watch the boot.',
    {
      severity: 'warning',
    },
  );
}

function checkCommand(boot: Boot, users: Set<string>, { script, call }: Step): void {
  const { name, args, node } = call;
  const warn = (message: string): void =>
    script.report('ssh-locked-out', node, message, { severity: 'warning' });
  if (
    /^(apt|apt-get|yum|dnf)$/.test(name) &&
    args.includes('openssh-server') &&
    args.some((arg) => arg === 'remove' || arg === 'purge')
  )
    warn('This removes sshd, so nobody can log in or watch the boot.');
  if (
    name === 'chmod' &&
    /^(0?777|[ao]\+r?wx?) \/home(\/[^/ ]+(\/\.ssh(\/authorized_keys)?)?)?\/?$/.test(
      operandsOf(call).join(' '),
    )
  )
    warn('sshd ignores the keys of a user whose home or `.ssh` anyone can write to.');

  const targets = [
    ...args,
    ...node.redirects.map((redirect) => (redirect.type === 'Redirect' && redirect.target?.value) || ''),
  ];
  if (!targets.some((target) => SSHD_CONFIG.test(target))) return;
  const report: Report = (rule, _line, message, details) =>
    script.report(rule, node, message, { severity: details?.severity });
  for (const arg of operandsOf(call)) {
    const written =
      name === 'sed'
        ? /\bs([/|#]).*?\1(.*?)\1/.exec(arg.slice(0, 400))?.[2]
        : name === 'echo'
          ? arg
          : undefined;
    if (written) checkSshdConfig(boot, users, written, report);
  }
}

function checkSshdConfig(boot: Boot, users: Set<string>, text: string, report: Report): void {
  // Settings below a Match line apply to some connections only.
  const [general = ''] = text.split(/^[ \t]*Match\s/im, 1);
  const lines = general.split('\n').map((line) => line.trim().split(/[\s=]+/));
  const allowed = lines.flatMap(([keyword, ...values]) =>
    keyword?.toLowerCase() === 'allowusers' ? values : [],
  );
  const isAnyoneAllowed = allowed.some((name) => {
    const user = name.split('@', 1)[0] ?? '';
    return users.has(user) || /[*?$]|JINJA/.test(user);
  });
  lines.forEach(([keyword = '', value = ''], index) => {
    const setting = `${keyword} ${value}`.toLowerCase();
    if (/^[a-z]+:$/i.test(keyword)) {
      const message = `sshd does not start with a colon after ${excerpt(keyword.slice(0, -1))}. Its settings are a word, a space and a value.`;
      report('ssh-locked-out', index + 1, message, {
        edit: replaceText('Remove the colon', keyword, keyword.slice(0, -1)),
      });
    } else if (setting === 'denyusers *') {
      report(
        'ssh-locked-out',
        index + 1,
        'With this setting sshd refuses every user, whatever `AllowUsers` says.',
      );
    } else if (setting === 'pubkeyauthentication no') {
      report(
        'ssh-locked-out',
        index + 1,
        'With this setting sshd refuses every key, the launch key included.',
        {
          severity:
            child(boot.config, 'ssh_pwauth') || /PasswordAuthentication\s+yes/i.test(general)
              ? 'warning'
              : 'error',
        },
      );
    } else if (setting.startsWith('allowusers ') && !isAnyoneAllowed) {
      report(
        'ssh-locked-out',
        index + 1,
        `sshd then admits only ${excerpt(allowed.join(' '))}, and this user-data creates no such user.`,
        { severity: 'warning' },
      );
    } else if (/^port (?!22$)\d+$/.test(setting)) {
      report(
        'ssh-locked-out',
        index + 1,
        `SSH moves to port ${value}. Open it in the provider's firewall, and give it to whatever watches the boot.`,
        { severity: 'info' },
      );
    }
  });
}
