import { child, entryOf, isOff } from '../cloud-config/yaml-nodes.ts';
import { stepsOf, userNames } from './boot.ts';
import type { Boot, Step } from './boot.ts';
import { operandsOf } from './shell/calls.ts';
import { defaultUsersOf } from './targets.ts';
import { excerpt } from './text.ts';
import type { WrittenFile } from './written-files.ts';

const SSH_UNIT = /^sshd?(\.service|\.socket)?$/;
const SSHD_CONFIG = /^\/etc\/ssh\/sshd_config(\.d\/.*\.conf)?$/;

/** Services, firewalls and sshd settings that shut SSH out. */
export function checkSshAccess(boot: Boot): void {
  const steps = stepsOf(boot);
  checkService(steps);
  checkFirewall(boot, steps);
  for (const file of boot.files) if (SSHD_CONFIG.test(file.path)) checkSshdConfig(boot, file);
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

function checkFirewall(boot: Boot, steps: Step[]): void {
  const texts = [...boot.files.map(({ text }) => text ?? ''), ...boot.scripts.map(({ text }) => text)];
  const ports = texts.flatMap((text) =>
    [...text.matchAll(/\b(?:Port |ListenStream=)(\d{1,5})\b/g)].map(([, port]) => Number(port)),
  );
  const coversSsh = (word: string): boolean =>
    /ssh|\$|JINJA/i.test(word) ||
    word.split(/[,/]/).some((range) => {
      const [low = NaN, high = low] = range.split(':').map(Number);
      return [22, ...ports].some((port) => port >= low && port <= high);
    });
  const calls = (pattern: RegExp): Step[] => steps.filter(({ call }) => pattern.test(call.name));
  const report = (step: Step | undefined, rule: string): void => {
    const message = `This drops incoming connections, and no rule lets SSH through, so you are locked out. Run \`${rule}\` first.`;
    // Rules can also come from files, or from a template's other branch.
    const isUnsure =
      boot.isIncomplete ||
      step?.call.isConditional ||
      boot.files.some(({ path }) => /ufw|iptables|nftables/.test(path));
    step?.script.report('firewall-blocks-ssh', step.call.node, message, {
      severity: isUnsure ? 'warning' : 'error',
    });
  };

  const ufw = calls(/^ufw$/);
  const ufwAllows = ufw.some(({ call: { args } }) => {
    if (args.includes('default'))
      return args.includes('allow') && !args.includes('outgoing') && !args.includes('routed');
    const isForAllPorts = (args.includes('from') || args.includes('on')) && !args.includes('port');
    return (args.includes('allow') || args.includes('limit')) && (isForAllPorts || args.some(coversSsh));
  });
  if (!ufwAllows)
    report(
      ufw.find(({ call }) => call.args.includes('enable')),
      'ufw allow OpenSSH',
    );

  const iptables = calls(/^iptables(-restore)?$/);
  const accepts = iptables.some(({ call: { name, args } }) => {
    const isNarrow = args.some((arg) => /^(--dports?|lo|icmp|--(ct)?state|OUTPUT|FORWARD)$/.test(arg));
    return (
      name !== 'iptables' ||
      (args.includes('ACCEPT') && !args.includes('-P') && (!isNarrow || args.some(coversSsh)))
    );
  });
  const drop = iptables.find(({ call }) =>
    /^(-P INPUT|-[AI] INPUT -j) (DROP|REJECT)$/.test(call.args.join(' ')),
  );
  if (!accepts) report(drop, 'iptables -A INPUT -p tcp --dport 22 -j ACCEPT');
}

function checkSshdConfig(boot: Boot, { text, report }: WrittenFile): void {
  const users = new Set([...userNames(boot.config), ...defaultUsersOf(boot.target), 'root']);
  // Settings below a Match line apply to some connections only.
  const [general = ''] = (text ?? '').split(/^[ \t]*Match\s/im, 1);
  const lines = general.split('\n').map((line) => line.trim().split(/[\s=]+/));
  const allowed = lines.flatMap(([keyword, ...values]) =>
    keyword?.toLowerCase() === 'allowusers' ? values : [],
  );
  const isAnyoneAllowed = allowed.some((name) => {
    const user = name.split('@', 1)[0] ?? '';
    return (
      users.has(user) || /[*?$]|JINJA/.test(user) || boot.scripts.some((script) => script.text.includes(user))
    );
  });
  lines.forEach(([keyword = '', value = ''], index) => {
    const setting = `${keyword} ${value}`.toLowerCase();
    if (setting === 'pubkeyauthentication no') {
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
