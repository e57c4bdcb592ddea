// Plain JavaScript, because `npm start` needs it before anything is installed or built.
import { existsSync, readFileSync } from 'node:fs';

/** @typedef {'apt' | 'dnf' | 'pacman' | 'zypper' | 'brew' | 'winget' | 'unknown'} PackageManager */
/** @typedef {'podman' | 'chromium'} Program */

/** @type {Record<Program, Record<PackageManager, string>>} */
const INSTALL_LINES = {
  podman: {
    apt: 'sudo apt-get install podman uidmap slirp4netns',
    dnf: 'sudo dnf install podman',
    pacman: 'sudo pacman -S podman',
    zypper: 'sudo zypper install podman',
    brew: 'brew install podman && podman machine init --now',
    winget: 'winget install RedHat.Podman; podman machine init --now',
    unknown: 'see https://podman.io/docs/installation',
  },
  chromium: {
    apt: 'sudo apt-get install chromium',
    dnf: 'sudo dnf install chromium',
    pacman: 'sudo pacman -S chromium',
    zypper: 'sudo zypper install chromium',
    brew: 'npx playwright install chromium',
    winget: 'npx playwright install chromium',
    unknown: 'npx playwright install chromium',
  },
};

/**
 * The distribution's id, then the ids of those it derives from.
 * @returns {string[]}
 */
export function distributionIds() {
  if (!existsSync('/etc/os-release')) return [];
  const fields = readFileSync('/etc/os-release', 'utf8').matchAll(/^ID(?:_LIKE)?="?([^"\n]*)/gm);
  return [...fields].flatMap(([, ids = '']) => ids.split(' '));
}

/** @returns {PackageManager} */
export function packageManager() {
  if (process.platform === 'darwin') return 'brew';
  if (process.platform === 'win32') return 'winget';
  const ids = distributionIds();
  if (ids.includes('debian') || ids.includes('ubuntu')) return 'apt';
  if (ids.includes('fedora') || ids.includes('rhel')) return 'dnf';
  if (ids.includes('arch')) return 'pacman';
  return ids.includes('suse') ? 'zypper' : 'unknown';
}

/**
 * @param {Program} program
 * @returns {string}
 */
export function installLine(program) {
  return INSTALL_LINES[program][packageManager()];
}
