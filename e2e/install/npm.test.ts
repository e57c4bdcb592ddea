// Each way of installing with npm, into a prefix of its own, from which nothing leads back to the checkout.
import { once } from 'node:events';
import { readdirSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/websocket';
import type { ContractRouterClient } from '@orpc/contract';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import type { contract } from '../../app/contract/api.ts';
import { bytesSerializer } from '../../app/contract/bytes-serializer.ts';
import { fromStoredBytes, toStoredBytes } from '../../app/run/stored-files.ts';
import { Desk } from '../support/cli.ts';
import { hostEnv } from '../support/web-host.ts';
import { filesIn, strangersAmong } from './shipped-files.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
// From git, npm fetches the build tools and builds.
const INSTALL_TIMEOUT_MS = 900_000;
const USER_DATA = '#cloud-config\nruncmd:\n  - touch /run/installed\n';

/** As in a user's shell: without what `npm run` and Vitest add. */
const SHELL_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(?:npm_(?!config_)|npm_config_\w*prefix$|NODE_(?:ENV|PATH)$|VITEST)/.test(name),
    ),
  ),
  PATH: (process.env['PATH'] ?? '')
    .split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};
const shell = execa({ env: SHELL_ENV, extendEnv: false });

async function packTarball({ folder }: Desk) {
  await shell('npm', ['pack', '--pack-destination', folder], { cwd: ROOT });
  return [join(folder, readdirSync(folder).find((name) => name.endsWith('.tgz')) ?? '')];
}

/** Of the files as they are now, so that it needs no repository here, and sees what is not committed yet. */
async function makeRepository({ folder }: Desk) {
  const repository = join(folder, 'repository.git');
  await shell('git', ['init', '--bare', repository]);
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_DIR: repository, GIT_WORK_TREE: ROOT };
  const git = shell({ cwd: ROOT, env });
  await git`git add --all`;
  await git`git -c user.name=test -c user.email=test@example.invalid commit --message=Test`;
  return ['--install-links', `git+${pathToFileURL(repository).href}`];
}

async function connect(url: string): Promise<ContractRouterClient<typeof contract>> {
  const websocket = new WebSocket(url.replace('http', 'ws'));
  onTestFinished(() => websocket.terminate());
  await once(websocket, 'open');
  const customJsonSerializers = [bytesSerializer(toStoredBytes, fromStoredBytes)];
  return createORPCClient(new RPCLink({ websocket: websocket as never, customJsonSerializers }));
}

describe.each([
  ['a tarball', packTarball],
  ['a git URL', makeRepository],
])('installed from %s', (_source, makeSource) => {
  const desk = new Desk();
  const prefix = join(realpathSync(desk.folder), 'my préfix');
  const installed = join(prefix, 'lib/node_modules/firstboot');
  const firstboot = (...args: string[]) =>
    shell(join(prefix, 'bin/firstboot'), args, { cwd: desk.folder, env: hostEnv(desk) });

  beforeAll(async () => {
    const source = await makeSource(desk);
    await shell('npm', ['install', '--global', '--prefer-offline', '--prefix', prefix, ...source], {
      cwd: desk.folder,
    });
  }, INSTALL_TIMEOUT_MS);
  afterAll(() => desk.close());

  test('it is a copy of the build with its licences, and needs only the keychain module', () => {
    expect(realpathSync(installed)).toBe(installed);
    const files = filesIn(installed);
    expect(strangersAmong(files)).toEqual(['README.md']);
    expect(files).toEqual(expect.arrayContaining(['LICENSE', 'dist/node/THIRD-PARTY-NOTICES.md']));
    expect(createRequire(join(installed, 'dist/node/cli.js'))('@napi-rs/keyring')).toHaveProperty(
      'AsyncEntry',
    );
  });

  test('launch boots a guest to ready', async () => {
    desk.write('web.yaml', USER_DATA);
    const flags = ['--offline', '--rm', '--timeout=90', '--check=test -e /run/installed', '--json'];
    const { stdout } = await firstboot('launch', 'web.yaml', ...flags);
    expect(JSON.parse(stdout)).toMatchObject({ verdict: 'ready', delivery: { status: 'verified' } });
  });

  test('ui serves the page and its files, previews in its worker, and has the lessons', async () => {
    const server = firstboot('ui');
    const ended = server.catch((error: unknown) => error);
    onTestFinished(async () => {
      server.kill();
      await ended;
    });
    const url = await Promise.race([
      once(server.stdout, 'data').then(([line]) => String(line).trim()),
      server.then(({ stderr }) => expect.fail(stderr)),
    ]);

    const page = await (await fetch(url)).text();
    const linked = [...page.matchAll(/(?:src|href)="\.\/([^"]+)"/g)].map(([, name]) => String(name));
    expect(linked).toContainEqual(expect.stringMatching(/\.js$/));
    for (const name of [...linked, ...filesIn(join(installed, 'dist/renderer'))]) {
      const response = await fetch(url + name);
      await response.arrayBuffer();
      expect(response.status, name).toBe(200);
    }

    const api = await connect(url);
    const preview = await api.preview({
      userData: { files: [{ name: 'web.yaml', bytes: new TextEncoder().encode(USER_DATA) }] },
      provider: 'aws',
      gzip: 'never',
      verbatim: false,
      trace: false,
      view: 'wire',
    });
    expect(preview.wire?.text).toBe(btoa(USER_DATA));
    const { lessons } = await api.lessons.list({});
    expect(lessons.map(({ folder }) => dirname(folder))).toEqual(
      readdirSync(join(ROOT, 'assets/lessons')).map(() => join(installed, 'dist/lessons')),
    );
  });
});
