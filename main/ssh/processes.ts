import type { GuestShell } from './guest-shell.ts';

interface Process {
  pid: string;
  parent: string;
  startTime: number;
  isZombie: boolean;
}

const MAX_CHAIN = 12;
const MAX_COMMAND_BYTES = 400;

/** The commands from cloud-init's child down to the newest process under it: what it is waiting for. */
export async function readWaitChain(shell: GuestShell): Promise<string[]> {
  // Straight from /proc, because minimal images have no ps.
  const table = await shell.text('cat /proc/[0-9]*/stat');
  const chain = findChain(table);
  const commands = await Promise.all(
    chain.map((pid) => shell.text(`head -c ${MAX_COMMAND_BYTES} /proc/${pid}/cmdline`)),
  );
  return commands.map((command) => command.replaceAll('\0', ' ').trim()).filter(Boolean);
}

function findChain(table: string): string[] {
  const rows = [...table.matchAll(/^(\d+) \((.*)\) (\S) (\d+)(?: \S+){17} (\d+)/gm)];
  const processes = rows.map(([, pid = '', name, state, parent = '', startTime]) => ({
    name,
    pid,
    parent,
    startTime: Number(startTime),
    isZombie: state === 'Z',
  }));
  // cloud-init pipes its output through a `tee`, which is no part of the work.
  const isLogger = ({ pid }: Process): boolean =>
    processes.some((other) => other.name === 'tee' && (other.pid === pid || other.parent === pid));

  const chain: string[] = [];
  let current: Process | undefined = processes
    .filter(({ name, parent }) => name === 'cloud-init' && parent === '1')
    .toSorted(newestFirst)[0];
  while (current && chain.length < MAX_CHAIN) {
    const parent: string = current.pid;
    const children = processes
      .filter((other) => other.parent === parent && !other.isZombie)
      .toSorted(newestFirst);
    current =
      chain.length === 0 && children.length === 1 ? children.find((child) => !isLogger(child)) : children[0];
    if (current) chain.push(current.pid);
  }
  return chain;
}

function newestFirst(left: Process, right: Process): number {
  return right.startTime - left.startTime || Number(right.pid) - Number(left.pid);
}
