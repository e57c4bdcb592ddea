import { existsSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import which from 'which';
import { FirstbootError } from '../../../app/errors.ts';
import { installLine } from '../../system/packages.mjs';

// Podman's own default, which a host with a lower hard limit refuses to grant.
const DEFAULT_RESOURCE_LIMIT = 1_048_576;

export interface PodmanResult {
  exitCode: number | undefined;
  stdout: Uint8Array;
  stderr: string;
}

/** The Podman that the environment names, less any password in its address. */
export function chosenPodman(): string | null {
  const chosen = process.env['CONTAINER_CONNECTION'] || process.env['CONTAINER_HOST'];
  return chosen ? chosen.replace(/^(\w+:\/\/[^:/@]*):.*@/, '$1@') : null;
}

export function isRemote(): boolean {
  return process.platform !== 'linux' || chosenPodman() !== null;
}

/** Flags for every call. crun, the usual runtime, cannot start a container on hybrid cgroups. */
export function globalFlags(): string[] {
  const needsRunc =
    !isRemote() && existsSync('/sys/fs/cgroup/unified') && which.sync('runc', { nothrow: true });
  return needsRunc ? ['--runtime', 'runc'] : [];
}

export function ulimitFlags(): string[] {
  if (process.platform !== 'linux') return [];
  const limits = readFileSync('/proc/self/limits', 'utf8');
  const hardLimit = (row: string): number =>
    Number(new RegExp(`^${row}\\s+\\S+\\s+(\\d+)`, 'm').exec(limits)?.[1] ?? Infinity);
  // Podman lowers its own limit on processes to the kernel's highest process id.
  const highestPid = Number(readFileSync('/proc/sys/kernel/pid_max', 'utf8'));
  return Object.entries({
    nofile: hardLimit('Max open files'),
    nproc: Math.min(hardLimit('Max processes'), highestPid),
  })
    .filter(([, limit]) => limit < DEFAULT_RESOURCE_LIMIT)
    .map(([name, limit]) => `--ulimit=${name}=${limit}:${limit}`);
}

/** Runs Podman and leaves the meaning of its exit code to the caller. */
export async function tryPodman(args: string[], input?: Uint8Array): Promise<PodmanResult> {
  const result = await execa('podman', [...globalFlags(), ...args], {
    ...(input ? { input } : { stdin: 'ignore' }),
    encoding: 'buffer',
    reject: false,
    stripFinalNewline: false,
    // Out of reach of Ctrl-C: a create that is killed half way leaves storage that no list shows.
    detached: process.platform !== 'win32',
  });
  if (result.failed && !which.sync('podman', { nothrow: true })) {
    throw new FirstbootError(
      'provider',
      'podman-missing',
      `The sandbox needs Podman, which is not installed. To get it: ${installLine('podman')}`,
    );
  }
  return {
    exitCode: result.exitCode,
    stdout: result.stdout,
    stderr: Buffer.from(result.stderr).toString().trim(),
  };
}

export async function podman(args: string[], input?: Uint8Array): Promise<string> {
  return Buffer.from(requireSuccess(args, await tryPodman(args, input)))
    .toString()
    .trim();
}

/** For the `exists` commands, whose exit code 1 means no. */
export async function podmanHas(kind: 'image' | 'container', name: string): Promise<boolean> {
  const args = [kind, 'exists', name];
  const result = await tryPodman(args);
  if (result.exitCode === 1) return false;
  requireSuccess(args, result);
  return true;
}

export function requireSuccess(args: string[], { exitCode, stdout, stderr }: PodmanResult): Uint8Array {
  if (exitCode === 0) return stdout;
  throw new FirstbootError(
    'provider',
    'podman-failed',
    `podman ${args[0]} failed: ${stderr}\n"firstboot doctor" checks the set-up.`,
  );
}
