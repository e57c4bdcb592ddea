import { mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { listPackage } from '@electron/asar';
import { validateConfiguration } from 'app-builder-lib/out/util/config/config.js';
import { DebugLogger } from 'builder-util';
import { execa } from 'execa';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { test } from '../support/guest.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

test('electron-builder accepts its configuration, and packs the build, the keychain module and nothing else', async ({
  desk,
  skip,
}) => {
  skip(process.platform !== 'linux', "the stand-in for Electron's files has the Linux layout");
  desk.write('electron/electron', '');
  mkdirSync(join(desk.folder, 'electron/resources'));
  // Fuses are bits in the real binary, so this copy of the configuration has none. The schema still sees them.
  const { electronFuses, ...config } = parse(readFileSync(join(ROOT, 'electron-builder.yml'), 'utf8'));
  await validateConfiguration({ ...config, electronFuses }, new DebugLogger(false));
  const output = join(desk.folder, 'out');
  const file = desk.write(
    'builder.json',
    JSON.stringify({ ...config, electronDist: join(desk.folder, 'electron'), directories: { output } }),
  );
  await execa('electron-builder', ['--dir', '--config', file], {
    cwd: ROOT,
    preferLocal: true,
    env: { NO_UPDATE_NOTIFIER: '1' },
  });

  const unpacked = readdirSync(output).find((name) => name.endsWith('unpacked')) ?? '';
  const packed = listPackage(join(output, unpacked, 'resources/app.asar'), { isPack: false });
  const needed = ['node/electron.js', 'node/worker.js', 'preload/preload.cjs', 'renderer/index.html'];
  expect(packed).toEqual(expect.arrayContaining(needed.map((name) => `/dist/${name}`)));
  expect(packed.filter((name) => /keyring.*\.node$/.test(name))).not.toEqual([]);
  const others = packed.filter((name) => !/^\/(?:dist|node_modules(?:$|\/@napi-rs))/.test(name));
  expect(others).toEqual(['/package.json']);
});
