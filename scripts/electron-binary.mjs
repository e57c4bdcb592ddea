// Importing the `electron` package would start a download, so its files are looked at instead.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGE = fileURLToPath(new URL('../node_modules/electron', import.meta.url));
const DOWNLOAD_TIMEOUT_MS = 300_000;

/** @returns {string | null} */
export function findElectron() {
  const pathFile = join(PACKAGE, 'path.txt');
  const binary = existsSync(pathFile) && join(PACKAGE, 'dist', readFileSync(pathFile, 'utf8'));
  return binary && existsSync(binary) ? binary : null;
}

export function downloadElectron() {
  spawnSync(process.execPath, [join(PACKAGE, 'install.js')], {
    stdio: 'ignore',
    timeout: DOWNLOAD_TIMEOUT_MS,
  });
  return findElectron();
}

/**
 * Why no window can be opened here, or null.
 * @returns {string | null}
 */
export function windowObstacle() {
  if (process.platform !== 'linux') return null;
  if (!process.env['DISPLAY'] && !process.env['WAYLAND_DISPLAY']) return 'There is no display';
  return process.getuid?.() === 0 ? "Electron's sandbox does not run as root" : null;
}
