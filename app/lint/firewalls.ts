import type { Boot, Step } from './boot.ts';

const CLOSES_PORT_22 =
  /^(ufw (--force )?(deny|reject|delete allow) (in )?(22(\/tcp)?|(open)?ssh)$|iptables -[AI] INPUT -p tcp (-m tcp )?--dport (22|ssh) -j (DROP|REJECT)$|firewall-cmd .*--remove-service[= ]ssh\b)/i;

/** Firewalls that leave no way in for SSH. */
export function checkFirewalls(boot: Boot): void {
  const { steps } = boot;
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

  const closesPort22 = steps.filter(({ call }) => CLOSES_PORT_22.test([call.name, ...call.args].join(' ')));
  // After a move to another port, or beside a rule for chosen addresses, closing it is the point.
  const hasOtherWayIn =
    ports.some((port) => port !== 22) ||
    calls(/^(ufw|iptables|firewall-cmd)$/).some(({ call }) =>
      call.args.some((arg) =>
        /^(from|on|limit|-s|--source|--add-(source|rich-rule).*)$|^(wg|tailscale)\d/.test(arg),
      ),
    );
  for (const { script, call } of hasOtherWayIn ? [] : closesPort22) {
    script.report(
      'firewall-blocks-ssh',
      call.node,
      'This closes port 22, and nothing opens another way in.',
      { severity: 'warning' },
    );
  }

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
