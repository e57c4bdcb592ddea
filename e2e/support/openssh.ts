import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import type { Desk } from './cli.ts';
import { homeAt } from './machine.ts';
import { until } from './running-cli.ts';

export const LACKS_OPENSSH = which.sync('ssh-keygen', { nothrow: true }) === null;
export const WHY_OPENSSH = "It needs OpenSSH's client, which is not installed.";

export async function sshKeygen(desk: Desk, args: string[]) {
  return (await execa('ssh-keygen', args, { env: homeAt(desk), stdin: 'ignore' })).stdout;
}

/** Runs `work` with the socket of an agent of its own that holds one key. */
export async function withAgent(desk: Desk, keyFile: string, work: (socket: string) => Promise<void>) {
  const socket = join(desk.folder, 'agent.sock');
  const agent = execa('ssh-agent', ['-D', '-a', socket], { reject: false, stdio: 'ignore' });
  try {
    await until('the agent', () => existsSync(socket));
    await execa('ssh-add', [keyFile], { env: { ...homeAt(desk), SSH_AUTH_SOCK: socket } });
    await work(socket);
  } finally {
    agent.kill();
    await agent;
  }
}
