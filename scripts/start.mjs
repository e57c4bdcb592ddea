import { spawnSync } from 'node:child_process';
import { downloadElectron, findElectron, windowObstacle } from './electron-binary.mjs';
import { ensureBuild, ensurePackages, enterProject } from './set-up.mjs';
import { ensureSystemPackages } from './system-packages.mjs';

// An Electron that fails sooner than this never showed a window, as when a library is missing.
const START_UP_MS = 5000;

enterProject();
ensurePackages();
ensureBuild();
await ensureSystemPackages({ forTests: false });

const obstacle = windowObstacle() ?? runElectron();
if (obstacle) {
  console.error(`${obstacle}, so the workbench is served to a browser instead.`);
  // In this process, so that a signal meant for `npm start` reaches the server.
  process.argv.splice(2, 0, 'ui');
  await import(new URL('../dist/node/cli.js', import.meta.url).href);
}

/** @returns {string | null} Why it could not run, or null once its window has closed. */
function runElectron() {
  if (!findElectron()) console.error('Downloading Electron…');
  const binary = findElectron() ?? downloadElectron();
  if (!binary) return "Electron's binary could not be downloaded";
  const startedAt = Date.now();
  // An editor's terminal may set this, and Electron would then run as plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const { status } = spawnSync(binary, ['.'], { stdio: 'inherit', env });
  if (status !== 0 && Date.now() - startedAt < START_UP_MS) return 'Electron could not start';
  process.exitCode = status ?? 1;
  return null;
}
