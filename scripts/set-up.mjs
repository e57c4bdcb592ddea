// What `npm start` and `npm test` need first. Only Node's own modules: nothing is installed yet.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const SOURCE_FOLDERS = ['app', 'main', 'renderer', 'assets', 'scripts'];
const OLDEST_NODE = '20.19';

export function enterProject() {
  process.chdir(ROOT);
  if (process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) < 0)
    fail(`Firstboot needs Node ${OLDEST_NODE} or later, and this is ${process.versions.node}.`);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Ends this process if npm fails.
 * @param {string[]} args
 */
export function npm(args) {
  // Through a shell, because on Windows npm is a batch file. The words are all our own.
  const { status } = spawnSync(['npm', ...args].join(' '), { stdio: 'inherit', shell: true });
  if (status !== 0) process.exit(status ?? 1);
}

export function ensurePackages() {
  unlessDone('node_modules/.firstboot-stamp', readFileSync('package-lock.json', 'utf8'), () => {
    console.error('Installing npm packages…');
    npm(['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error']);
  });
}

export function ensureBuild() {
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  const inputs = [...sources, 'package.json', 'package-lock.json', 'vite.config.ts'];
  unlessDone('dist/.stamp', inputs.map((path) => `${path} ${statSync(path).mtimeMs}`).join('\n'), () => {
    console.error('Building…');
    npm(['run', '--silent', 'build']);
  });
}

/**
 * @param {string} stampFile
 * @param {string} inputs
 * @param {() => void} work
 */
function unlessDone(stampFile, inputs, work) {
  const stamp = createHash('sha256').update(inputs).digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  work();
  writeFileSync(stampFile, stamp);
}
