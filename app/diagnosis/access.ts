import { pendingPowerChange } from '../run/boots.ts';
import type { LoginFailure } from '../run/events.ts';
import type { RunState } from '../run/fold.ts';
import { recentLines } from '../run/log-digest.ts';
import { NOWHERE, cause } from './observation.ts';
import type { Observation, Place } from './observation.ts';
import { wholeScript } from './scripts.ts';
import type { Source } from './source.ts';

type Door = 'refused' | 'filtered' | 'unresolved' | 'closed';

const SHUT_DOORS: Record<Door, { message: string; fix: string }> = {
  refused: {
    message: 'The machine answers, but nothing listens on its SSH port.',
    fix: 'Check the port, and that the image starts sshd. If the user-data changes sshd, the console shows whether it still starts.',
  },
  filtered: {
    message: 'Nothing answers on the SSH port: the machine is off, or a firewall drops the packets.',
    fix: "Check the address, the provider's firewall or security group, and any firewall that the user-data turns on.",
  },
  unresolved: {
    message: 'The host name does not resolve.',
    fix: 'Check its spelling and its DNS record, or use the address.',
  },
  closed: {
    message: 'Every connection closed before the login.',
    fix: 'Check that this port leads to sshd, that sshd has host keys, and that any proxy on the way reaches it.',
  },
};

const BLOCKS_SSH = /^(?:ufw|iptables|nft|firewall-cmd|poweroff|halt)$/;

/** Why the guest could not be watched to the end. Empty while a login works. */
export function observeAccess(state: RunState, source: Source): Observation[] {
  const { login, loginFailure, isConnected, isSettled, checks } = state;
  if (loginFailure?.reason === 'host-key') return [hostKeyChanged(loginFailure)];
  const mismatch = compareHostKeys(state);
  const hasSeenAll = isSettled && checks.every(({ result }) => result !== null);
  if (hasSeenAll) return mismatch;
  if (state.providerState === 'gone') {
    const message = 'The instance was removed before the verdict, by something other than this run.';
    const fix = "Look in the provider's activity log for what removed it, then launch again.";
    return [...mismatch, cause('instance-gone', message, { fix })];
  }
  if (isConnected) return mismatch;
  if (state.provider !== null && state.host === null) {
    const message = `The provider had given the instance no address when time ran out. Its last word was "${state.providerState ?? 'none'}".`;
    return [
      cause('no-address', message, {
        fix: "Look at the instance in the provider's own console, or raise the timeout.",
      }),
    ];
  }
  return [...mismatch, login ? lost(state, source) : neverLoggedIn(state, source)];
}

function hostKeyChanged({ message }: LoginFailure): Observation {
  return cause('host-key-changed', `Firstboot did not log in. ${message}`, {
    evidence: message.match(/SHA256:[\w+/]+/g)?.join('\n') ?? '',
    fix: 'If the machine was rebuilt or its address reused, check the new fingerprint on its console and remove the old key with `ssh-keygen -R HOST`. Otherwise something else answers in its place.',
  });
}

function compareHostKeys({ login, digests }: RunState): Observation[] {
  const { printed, isComplete, generated } = digests.console.hostKeys;
  if (!login || !isComplete || printed.length === 0) return [];
  // A script may replace the keys between their making and their printing.
  if (printed.includes(login.hostKey) || generated.includes(login.hostKey)) return [];
  const message = `The login was answered with the host key ${login.hostKey}, which is none of those that the instance printed on its console.`;
  return [
    cause('host-key-mismatch', message, {
      evidence: [`SSH:     ${login.hostKey}`, ...printed.map((key) => `Console: ${key}`)].join('\n'),
      fix: 'Do not trust this login: another machine answers at this address. Check the address and the network on the way.',
    }),
  ];
}

function neverLoggedIn({ loginFailure, digests }: RunState, source: Source): Observation {
  if (loginFailure?.reason === 'denied') return lockedOut(loginFailure, source);
  const door = (loginFailure?.reason ?? 'filtered') as Door;
  const { message, fix } = SHUT_DOORS[door];
  const boot = digests.console.boots.at(-1);
  if (boot?.hasBegun && !boot.hasConfigured && door !== 'unresolved') {
    const early = source.scripts.findLast(({ kind }) => kind === 'bootcmd' || kind === 'boothook');
    return cause(
      `ssh-${door}`,
      `${message} The console shows cloud-init still in its network stage, which sshd waits for.`,
      {
        ...(early && wholeScript(early)),
        evidence: recentLines(digests.console)
          .map(({ text }) => text)
          .join('\n'),
        fix: 'Boothooks, `bootcmd` and #include run in that stage. Move slow work to `runcmd`, or raise the timeout.',
      },
    );
  }
  return cause(`ssh-${door}`, message, {
    ...(door === 'unresolved' ? NOWHERE : findBlocker(source)),
    evidence: loginFailure?.message ?? 'Time ran out during the first attempt to connect.',
    fix,
  });
}

function lockedOut({ message }: LoginFailure, source: Source): Observation {
  const users = source.usersWithoutDefault();
  if (!users) {
    return cause('ssh-locked-out', 'sshd is up, and refuses the login.', {
      evidence: message,
      fix: 'Check the user name and the key. If cloud-init failed before it set up users, the key was never installed.',
    });
  }
  return cause(
    'ssh-locked-out',
    "sshd refuses the login. This `users` list has no `default`, so the image's user, who gets the launch key, is never created.",
    { ...users, evidence: message, fix: 'Add `- default` as the first item of `users`.' },
  );
}

function lost(state: RunState, source: Source): Observation {
  const evidence = state.loginFailure?.message ?? 'The connection dropped, and time ran out.';
  if (state.wait?.name === 'reboot' || pendingPowerChange(state) === 'reboot') {
    return cause('ssh-lost', 'The guest began to reboot, and no login worked after that.', {
      ...source.placeOfKeys(['power_state']),
      evidence,
      fix: 'The console shows whether it booted again. If it is only slow, raise the timeout.',
    });
  }
  const when = state.isSettled ? 'for the checks' : 'before cloud-init was seen to end';
  return cause('ssh-lost', `A login worked at first, but no longer did ${when}.`, {
    ...findBlocker(source),
    evidence,
    fix: "Look for a step that turns on a firewall, changes sshd's port or users, changes the network or powers off.",
  });
}

/** The last command that could have shut the door. */
function findBlocker(source: Source): Place {
  const stopsSshd = (words: string): boolean =>
    /^systemctl .*\b(?:stop|disable|mask)\b.* sshd?\b/.test(words);
  const blocker = source.commands.findLast(
    ({ name, args }) => BLOCKS_SSH.test(name) || stopsSshd([name, ...args].join(' ')),
  );
  return blocker?.place ?? NOWHERE;
}
