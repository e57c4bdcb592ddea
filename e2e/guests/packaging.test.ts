// electron-builder runs for real, around a stand-in for Electron's binary, up to where it would call fpm.
import { mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { extractAll } from '@electron/asar';
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { Arch, Platform, build } from 'electron-builder';
import { execa } from 'execa';
import { parseAst } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { filesIn, strangersAmong } from '../install/shipped-files.ts';
import { Desk } from '../support/cli.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
// What marks the fuses in Electron's binary, then their version and number. "x" is neither on nor off.
const STAND_IN = `dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX\u0001\u0008${'x'.repeat(8)}`;

const desk = new Desk();
afterAll(() => desk.remove());
const contents = join(desk.folder, 'contents');
const read = (name: string) => readFileSync(join(contents, name), 'utf8');

async function buildDeb(arch: Arch) {
  let computed: [string[], string] = [[], ''];
  await build({
    projectDir: ROOT,
    targets: Platform.LINUX.createTarget('deb', arch),
    config: {
      electronDist: join(desk.folder, 'electron'),
      directories: { output: join(desk.folder, 'out') },
    },
    effectiveOptionComputed: async ([args, desktopFile]: [string[], string]) => {
      computed = [args, readFileSync(desktopFile, 'utf8')];
      return true;
    },
  });
  return computed;
}

if (process.platform !== 'linux') console.log("Packaging is skipped: the stand-in has Linux's layout.");

describe.skipIf(process.platform !== 'linux')('the packed app', () => {
  let app: string;
  let files: string[];
  let fpmArgs: string[];
  let desktopEntry: string;

  beforeAll(async () => {
    desk.write('electron/electron', STAND_IN);
    mkdirSync(join(desk.folder, 'electron/resources'));
    [fpmArgs, desktopEntry] = await buildDeb(Arch[process.arch as 'x64']);
    const unpacked = readdirSync(join(desk.folder, 'out')).find((name) => name.endsWith('unpacked'));
    app = join(desk.folder, 'out', unpacked ?? '');
    extractAll(join(app, 'resources/app.asar'), contents);
    files = filesIn(contents);
  });

  test('holds the whole build and every lesson, and no tests, maps or other modules', () => {
    const built = filesIn(join(ROOT, 'dist')).filter((name) => name !== '.stamp');
    const lessons = filesIn(join(ROOT, 'assets/lessons')).map((name) => `lessons/${name}`);
    expect(files).toEqual(expect.arrayContaining([...built, ...lessons].map((name) => `dist/${name}`)));
    expect(strangersAmong(files)).toEqual([]);
  });

  test('holds all that main, its worker and the preload script import', () => {
    const { main } = JSON.parse(read('package.json'));
    const reached = new Set<string>([main, 'dist/node/worker.js', 'dist/preload/preload.cjs']);
    const modules = new Set<string>();
    for (const file of reached) {
      for (const name of importsOf(read(file))) {
        if (name.startsWith('.')) reached.add(join(dirname(file), name));
        else if (!isBuiltin(name)) modules.add(name);
      }
    }
    expect(reached).toContainEqual(expect.stringMatching(/\/digitalocean-/));
    expect([...modules].toSorted()).toEqual(['@napi-rs/keyring', 'electron']);
  });

  test("holds all that the page loads, with Monaco's workers and font", () => {
    const assets = new Set<string>();
    const follow = (text: string) => {
      for (const [name] of text.matchAll(/(?<=["'`/(])\w[\w.-]*-[\w-]{8}\.(?:js|css|ttf|svg|wasm)\b/g))
        assets.add(name);
    };
    follow(read('dist/renderer/index.html'));
    for (const name of assets) follow(read(`dist/renderer/assets/${name}`));
    for (const wanted of [/^editor\.worker-/, /^yaml\.worker-/, /\.ttf$/])
      expect(assets).toContainEqual(expect.stringMatching(wanted));
  });

  test('has the keychain module and the lessons outside the archive, and nothing that it runs as script', async () => {
    const outside = filesIn(join(app, 'resources/app.asar.unpacked'));
    const binaries = outside.filter((name) => name.endsWith('.node'));
    expect(binaries).toContainEqual(expect.stringContaining(`keyring.linux-${process.arch}-gnu.node`));
    expect(outside).toEqual(expect.arrayContaining(files.filter((name) => name.startsWith('dist/lessons/'))));
    expect(outside.filter((name) => /\.[cm]?js$/.test(name))).toEqual([]);
    const script = "console.log(typeof require('@napi-rs/keyring').AsyncEntry)";
    const { stdout } = await execa(process.execPath, ['-e', script], {
      cwd: contents,
      env: { NODE_PATH: '' },
    });
    expect(stdout).toBe('function');
  });

  test('gives the licences of what is bundled into main, the page and its workers', () => {
    expect(read('LICENSE')).toContain('The Firstboot contributors');
    expect(read('dist/node/THIRD-PARTY-NOTICES.md')).toMatch(/^## ssh2 .*\n\nCopyright/m);
    for (const name of ['monaco-editor', 'react', 'jsonc-parser'])
      expect(read('dist/renderer/THIRD-PARTY-NOTICES.md')).toContain(`\n## ${name} - `);
    expect(files).toContain('dist/renderer/MONACO-NOTICES.txt');
  });

  test('has its fuses set', async () => {
    const wire = await getCurrentFuseWire(join(app, 'firstboot-desktop'));
    const fuses = (digit: string) =>
      Object.entries(wire).flatMap(([index, state]) =>
        state === digit.charCodeAt(0) ? FuseV1Options[Number(index)] : [],
      );
    expect(fuses('0')).toEqual([
      'RunAsNode',
      'EnableNodeOptionsEnvironmentVariable',
      'EnableNodeCliInspectArguments',
      'GrantFileProtocolExtraPrivileges',
    ]);
    expect(fuses('1')).toEqual([
      'EnableCookieEncryption',
      'EnableEmbeddedAsarIntegrityValidation',
      'OnlyLoadAppFromAsar',
    ]);
  });

  test('becomes a deb with our icon, and a desktop entry that opens files', () => {
    expect(fpmArgs).toContain(
      `${ROOT}assets/icons/512x512.png=/usr/share/icons/hicolor/512x512/apps/firstboot-desktop.png`,
    );
    expect(desktopEntry.split('\n')).toEqual(
      expect.arrayContaining([
        'Exec=/opt/Firstboot/firstboot-desktop %F',
        'MimeType=text/plain;',
        'StartupWMClass=dev.firstboot.workbench',
      ]),
    );
  });

  test('is refused for a processor whose keychain module is not installed', async () => {
    await expect(buildDeb(process.arch === 'x64' ? Arch.arm64 : Arch.x64)).rejects.toThrow(
      /keyring-linux-\w+-gnu is not installed/,
    );
  });
});

test('macOS and Windows offer the same extensions, and take no default', () => {
  const config = parse(readFileSync(join(ROOT, 'electron-builder.yml'), 'utf8'));
  const associations: { ext: string | string[]; rank: string }[] = config.mac.fileAssociations;
  const script = readFileSync(join(ROOT, 'assets', config.nsis.include), 'utf8');
  expect(script.match(/(?<=\$\{ACTION\} )\w+/g)).toEqual(associations.flatMap(({ ext }) => ext));
  expect(new Set(associations.map(({ rank }) => rank))).toEqual(new Set(['Alternate']));
  expect(config.fileAssociations ?? config.win.fileAssociations).toBeUndefined();
});

/** Static and dynamic ones, from the syntax tree, because comments and messages speak of imports too. */
function importsOf(code: string): string[] {
  const names: string[] = [];
  JSON.stringify(parseAst(code), (key, value) => {
    if (key === 'source' && typeof value?.value === 'string') names.push(value.value);
    return typeof value === 'bigint' ? null : value;
  });
  return names;
}
