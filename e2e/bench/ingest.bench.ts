import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect } from 'vitest';
import { Recording } from '../../main/store/recording.ts';
import { homeAt, test } from '../support/machine.ts';
import { median, report, timed } from './measure.ts';
import { interleaved, sshArguments } from './peer.ts';
import { GUEST_LOG, fillLog } from './samples.ts';

const ROUNDS = 5;
const SAY_PEAK = `process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));`;

test.for([100_000, 1_000_000])(
  'taking in %i log lines, against ssh host cat',
  async (lines, { desk, boot }) => {
    const machine = await boot('#!/bin/sh\necho hello\n');
    await machine.hasBooted();
    await machine.run(fillLog(lines));
    const size = Number(await machine.run(`wc -c <${GUEST_LOG}`));
    const peaks: number[] = [];
    const env = {
      ...homeAt(desk),
      NODE_OPTIONS: `--import=${pathToFileURL(desk.write('peak.mjs', SAY_PEAK)).href}`,
    };

    // Whole processes on both sides. Ours parses and records every line, and gives a verdict.
    const ours = async () => {
      let result!: Awaited<ReturnType<typeof desk.json>>;
      const time = await timed(
        async () => (result = await desk.json(['watch', ...machine.access(desk)], { env })),
      );
      const path = join(desk.dataFolder, 'runs', `${result.json.runs[0].id}.ndjson`);
      const { outcome, digests } = (await Recording.open(path)).state;
      expect([outcome?.verdict, digests['cloud-init'].bytes]).toEqual(['ready', size]);
      peaks.push(Number(/^peak (\d+)/m.exec(result.stderr)?.[1]) / 1024);
      rmSync(path);
      return time;
    };
    const peer = async () => {
      const file = join(desk.folder, 'copy.log');
      const access = sshArguments(machine.writeKey(desk), [`Port=${machine.relay.port}`]);
      const time = await timed(() =>
        execa('sh', ['-c', 'ssh "$@" >"$0"', file, ...access, `sudo cat ${GUEST_LOG}`]),
      );
      expect(statSync(file).size).toBe(size);
      rmSync(file);
      return time;
    };

    const times = await interleaved(ROUNDS, ours, peer);
    const [taken, copied] = [median(times.ours), median(times.peer)];
    const name = `${lines.toLocaleString('en')} lines (${(size / 1e6).toFixed(0)} MB)`;
    report(`${name}, time`, taken / copied, '×', 6, `${taken.toFixed(0)} ms against ${copied.toFixed(0)} ms`);
    report(`${name}, peak memory`, Math.max(...peaks), ' MB', 300);
  },
);
