import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';

/** How bytes get to an sshd. */
export type Route =
  | { kind: 'tcp'; host: string; port: number }
  | { kind: 'command'; program: string; args: string[] }
  | { kind: 'tunnel'; open: (signal: AbortSignal) => Promise<Duplex> };

const COMPLAINT_LENGTH = 500;

export async function openRoute(route: Route, signal: AbortSignal): Promise<Duplex> {
  if (route.kind === 'tcp') return connect({ host: route.host, port: route.port, noDelay: true });
  return route.kind === 'tunnel' ? route.open(signal) : commandStream(route.program, route.args);
}

/** The program's standard input and output as one stream, which fails with what it said on standard error. */
function commandStream(program: string, args: string[]): Duplex {
  const child = spawn(program, args, { windowsHide: true });
  let complaint = '';
  const stream = new Duplex({
    read: () => child.stdout.resume(),
    write: (chunk, _encoding, done) => {
      // ssh2 writes a packet in pieces. Passed on singly, the last waits 40 ms in the program's own TCP socket.
      child.stdin.cork();
      process.nextTick(() => child.stdin.uncork());
      if (child.stdin.write(chunk)) done();
      else child.stdin.once('drain', done);
    },
    final: (done) => child.stdin.end(done),
    destroy: (error, done) => {
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
      child.kill();
      done(error);
    },
  });
  child.stdout.on('data', (chunk) => stream.push(chunk) || child.stdout.pause());
  child.stderr.on('data', (chunk) => (complaint = (complaint + String(chunk)).slice(-COMPLAINT_LENGTH)));
  // A broken pipe only means that the program has ended, which `close` reports with the reason.
  child.stdin.on('error', () => {});
  child.on('error', (error) => stream.destroy(error));
  child.on('close', (code) => stream.destroy(code && complaint ? new Error(complaint.trim()) : undefined));
  return stream;
}
