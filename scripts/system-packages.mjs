import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { distributionIds, installLine, packageManager } from '../main/system/packages.mjs';

const isRoot = process.getuid?.() === 0;

/** @param {string} program */
export function isOnPath(program) {
  const name = process.platform === 'win32' ? `${program}.exe` : program;
  return (process.env['PATH'] ?? '').split(delimiter).some((folder) => existsSync(join(folder, name)));
}

/** The Debian or Ubuntu packages that the sandbox lacks here. */
function missingForSandbox() {
  const needs = {
    podman: !isOnPath('podman'),
    mmdebstrap: !isOnPath('mmdebstrap'),
    'debian-archive-keyring': !existsSync('/usr/share/keyrings/debian-archive-keyring.gpg'),
    // crun, the usual runtime, cannot start a container on hybrid cgroups.
    runc: existsSync('/sys/fs/cgroup/unified') && !isOnPath('runc'),
    uidmap: !isRoot && !isOnPath('newuidmap'),
    slirp4netns: !isRoot && !isOnPath('slirp4netns') && !isOnPath('pasta'),
    iptables: isRoot && !existsSync('/usr/sbin/iptables') && !existsSync('/usr/sbin/nft'),
  };
  return Object.entries(needs).flatMap(([name, isMissing]) => (isMissing ? name : []));
}

function missingForTests() {
  // Ubuntu has Chromium only as a snap, so Playwright fetches its own there.
  const wantsChromium = distributionIds()[0] !== 'ubuntu' && !isOnPath('chromium');
  return [...(wantsChromium ? ['chromium'] : []), ...(isOnPath('ssh') ? [] : ['openssh-client'])];
}

/**
 * Installs what is missing where it knows how, and otherwise prints the line to run.
 * @param {{ forTests: boolean }} options
 */
export async function ensureSystemPackages({ forTests }) {
  if (packageManager() !== 'apt') {
    if (!isOnPath('podman')) console.error(`The sandbox needs Podman. To get it: ${installLine('podman')}`);
    return;
  }
  const packages = [...missingForSandbox(), ...(forTests ? missingForTests() : [])];
  if (packages.length === 0) return;

  const sudo = isRoot ? '' : 'sudo ';
  const command = `${sudo}apt-get update -qq; ${sudo}apt-get install -y -qq --no-install-recommends ${packages.join(' ')}`;
  console.error(`${forTests ? 'The tests need' : 'The sandbox needs'} system packages:\n  ${command}`);
  if (!isRoot && !(await confirm('Run this now? [y/N] '))) return;
  spawnSync(command, {
    shell: true,
    stdio: ['inherit', 'ignore', 'inherit'],
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

/** @param {string} question */
async function confirm(question) {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(question);
  terminal.close();
  return /^y/i.test(answer.trim());
}
