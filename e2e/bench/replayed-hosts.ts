// SSH servers in this process, each of which answers the watcher's questions from the files of one real boot.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import ssh2 from 'ssh2';
import type { ServerChannel } from 'ssh2';
import { generateKeyPair } from '../../main/ssh/keys.ts';
import type { Machine } from '../support/machine.ts';

const STATUS = '/run/cloud-init/status.json';
const RESULT = '/run/cloud-init/result.json';
const USER_DATA = '/var/lib/cloud/instance/user-data.txt';
const PATHS = [
  STATUS,
  RESULT,
  USER_DATA,
  '/run/cloud-init/.instance-id',
  '/var/log/cloud-init.log',
  '/var/log/cloud-init-output.log',
];
// A boot is stretched to this long, and its logs grow in this many pieces.
const BOOT_MS = 20_000;
const PIECES = 40;

export type Boot = Map<string, Buffer>;

export async function recordBoot(machine: Machine): Promise<Boot> {
  await machine.hasBooted();
  await machine.until("grep -q 'finish: modules-final: ' /var/log/cloud-init.log");
  const read = async (path: string) =>
    [path, Buffer.from(await machine.run(`base64 -w0 ${path}`), 'base64')] as const;
  return new Map(await Promise.all(PATHS.map(read)));
}

/** Each host's boot begins at its first login. Gives the function that ends them all. */
export async function replayOn(boot: Boot, addresses: string[], port: number) {
  const hostKeys = [generateKeyPair('host').privateKey];
  const servers = addresses.map((address) => {
    let startedAt: number | undefined;
    const progress = () =>
      Math.min(1, Math.floor(((Date.now() - (startedAt ??= Date.now())) / BOOT_MS) * PIECES) / PIECES);
    return new ssh2.Server({ hostKeys }, (client) => {
      client.on('error', () => {}).on('authentication', (attempt) => attempt.accept());
      client.on('session', (accept) =>
        accept().on('exec', (open) => void converse(open(), boot, progress).catch(() => {})),
      );
    }).listen(port, address);
  });
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return () => servers.forEach((server) => server.close());
}

async function converse(channel: ServerChannel, boot: Boot, progress: () => number) {
  let unread = '';
  for await (const chunk of channel) {
    unread += String(chunk);
    for (let question; (question = /^([^]*?); printf %s (firstboot-[\da-f]{32})\n/.exec(unread));) {
      const [whole, command = '', marker = ''] = question;
      unread = unread.slice(whole.length);
      if (command.includes('last_stamp')) await sleep(BOOT_MS / PIECES);
      channel.write(Buffer.concat([Buffer.from(answer(command, boot, progress())), Buffer.from(marker)]));
    }
  }
}

function answer(command: string, boot: Boot, progress: number): string | Buffer {
  const path = PATHS.find(
    (candidate) => command.includes(`${candidate}'`) || command.includes(`-e ${candidate} ] && head`),
  );
  const whole = boot.get(path ?? '') ?? Buffer.alloc(0);
  if (command.includes('boot_id')) return '0 replayed/1\n';
  if (command.includes(`-r ${USER_DATA}`))
    return Buffer.concat([Buffer.from('+'), boot.get(USER_DATA) ?? whole]);
  if (command.includes('ls -trd')) return `${path}\n`;
  const offset = /tail -c \+(\d+)/.exec(command)?.[1];
  if (offset) {
    const written = whole.subarray(0, Math.ceil(whole.length * progress));
    return Buffer.concat([Buffer.from(`1 ${written.length}\n`), written.subarray(Number(offset) - 1)]);
  }
  if (progress === 1) return whole;
  if (path !== STATUS) return path === RESULT ? '' : whole;
  const { v1 } = JSON.parse(String(whole));
  return JSON.stringify({ v1: { ...v1, 'modules-final': { ...v1['modules-final'], finished: null } } });
}
