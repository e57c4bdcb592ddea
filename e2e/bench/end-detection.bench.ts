import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { gate, openGate, test, watched } from '../support/machine.ts';
import { recordedEvents } from '../support/running-cli.ts';
import { median, report } from './measure.ts';
import { ssh, sshArguments } from './peer.ts';

const ROUNDS = 11;

// Both watch the same boot. A local guest shares our clock, so the file's time is when cloud-init ended.
test('seeing the end of cloud-init, against a cloud-init status --wait beside it', async ({
  desk,
  boot,
  watch,
}) => {
  const delays = { ours: [] as number[], peer: [] as number[] };
  for (let round = 0; round < ROUNDS; round += 1) {
    const machine = await boot(`#!/bin/sh\n${gate('end')}\n`);
    const cli = watch(machine.access(desk));
    await cli.says('Waiting for cloud-init');
    const access = sshArguments(machine.writeKey(desk), [`Port=${machine.relay.port}`]);
    const peer = ssh(access, 'sudo cloud-init status --wait; date +%s%3N');
    // It prints a dot each time that it looks, so from the first one on it is past its start-up.
    await new Promise((resolve) => peer.stdout.once('data', resolve));
    // Spreads the end over both sides' polling cycles.
    await sleep((round * 250) / ROUNDS);
    await openGate(machine.id, 'end');

    const [{ run }, { stdout }] = await Promise.all([watched(cli), peer]);
    expect([run.verdict, stdout]).toEqual(['ready', expect.stringContaining('status: done')]);
    const end = Number(await machine.run('date -r /run/cloud-init/result.json +%s%3N'));
    const seen = recordedEvents(desk, run.id).find((event) => event.type === 'cloud-init' && event.hasEnded);
    delays.ours.push(Number(seen?.at) - end);
    delays.peer.push(Number(stdout.split('\n').at(-1)) - end);
    await machine.destroy();
  }
  const [ours, peer] = [median(delays.ours), median(delays.peer)];
  report('delay in seeing the end', ours / peer, '×', 0.25, `${ours} ms against ${peer} ms`);
});
