import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Arch } from 'electron-builder';

/** @type {Record<string, string>} */
const ABI_SUFFIXES = { linux: '-gnu', win32: '-msvc' };

/**
 * electron-builder's hook. npm installs only this machine's binary, so an app for another would have no keychain.
 * @param {import('electron-builder').AfterPackContext} context
 */
export function beforePack({ electronPlatformName: system, arch, packager }) {
  const name = `@napi-rs/keyring-${system}-${Arch[arch]}${ABI_SUFFIXES[system] ?? ''}`;
  if (existsSync(join(packager.projectDir, 'node_modules', name))) return;
  throw new Error(
    `${name} is not installed. Build this installer on ${system} with a ${Arch[arch]} processor.`,
  );
}
