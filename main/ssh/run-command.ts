import { ConnectionLost } from './connection.ts';
import type { Connection } from './connection.ts';
import { quote } from '../../app/userdata/quote.ts';

const OUTPUT_KEPT_BYTES = 4000;
const KILLED_BY_SIGNAL = 128;

/** A root login may have no sudo. */
export function asRoot(script: string): string {
  return `sh -c ${quote('[ "$(id -u)" = 0 ] || exec sudo -n sh -c "$1"; exec sh -c "$1"')} sh ${quote(script)}`;
}

/** Runs a command in the login's own shell and keeps the end of what it prints. */
export async function runCommand(
  connection: Connection,
  command: string,
  input: Uint8Array = new Uint8Array(),
): Promise<{ exitCode: number; output: string }> {
  const channel = await connection.exec(command);
  let output = Buffer.alloc(0);
  const keep = (chunk: Buffer): void => {
    output = Buffer.concat([output, chunk]).subarray(-OUTPUT_KEPT_BYTES);
  };
  channel.on('data', keep).stderr.on('data', keep);
  channel.end(input);

  return new Promise((resolve, reject) => {
    const onLost = (): void => reject(new ConnectionLost());
    if (connection.closed.aborted) onLost();
    connection.closed.addEventListener('abort', onLost);
    channel.on('close', (code: number | null | undefined) => {
      connection.closed.removeEventListener('abort', onLost);
      // Null means a signal; undefined means that the guest never said.
      if (code === undefined) onLost();
      else resolve({ exitCode: code ?? KILLED_BY_SIGNAL, output: output.toString().trim() });
    });
  });
}
