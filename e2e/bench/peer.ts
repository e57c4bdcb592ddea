import { execa } from 'execa';

/** OpenSSH's own client with none of the user's configuration, for the side that Firstboot is compared with. */
export function sshArguments(keyFile: string, route: string[]): string[] {
  const options = [
    'BatchMode=yes',
    'IdentityAgent=none',
    'StrictHostKeyChecking=no',
    'UserKnownHostsFile=/dev/null',
    'LogLevel=ERROR',
    ...route,
  ];
  return [
    '-F',
    '/dev/null',
    '-i',
    keyFile,
    ...options.flatMap((option) => ['-o', option]),
    'debian@127.0.0.1',
  ];
}

export function ssh(args: string[], command: string) {
  return execa('ssh', [...args, command], { reject: false, stdin: 'ignore' });
}

/** Takes turns at going first, so that neither side always finds the caches warm. */
export async function interleaved<Result>(
  rounds: number,
  ours: () => Promise<Result>,
  peer: () => Promise<Result>,
) {
  const results = { ours: [] as Result[], peer: [] as Result[] };
  for (let round = 0; round < rounds; round += 1) {
    const turns = [async () => results.ours.push(await ours()), async () => results.peer.push(await peer())];
    for (const turn of round % 2 === 0 ? turns : turns.toReversed()) await turn();
  }
  return results;
}
