import { chromium, expect } from '@playwright/test';
import { CHROMIUM } from '../../playwright.config.ts';
import { pointAt } from '../clouds/desk.ts';
import { paging } from '../clouds/fake/world.ts';
import { startFake } from '../clouds/fakes.ts';
import type { FakeId } from '../clouds/fakes.ts';
import { Desk } from '../support/cli.ts';
import { test } from '../support/machine.ts';
import { Workbench, inBrowser } from '../support/window.ts';
import { peakMegabytes, percentile, processorMs, report } from './measure.ts';
import { recordBoot, replayOn } from './replayed-hosts.ts';
import type { Boot } from './replayed-hosts.ts';

const USER_DATA = '#cloud-config\nruncmd:\n  - seq 500\n';
// Calls a second that the providers sustain: EC2's refill rate for reads, and Google's 1,500 a minute.
const SUSTAINED = { aws: 20, google: 25 };
const WINDOW_SECONDS = 5;

/** A group of `size` in the window, at the real clouds' pace, from its creation to the last verdict. */
async function watchGroup(id: FakeId, size: number, boot: Boot) {
  const [desk, fake, browser] = [
    new Desk(),
    await startFake(id, { boots: false }),
    await chromium.launch(CHROMIUM),
  ];
  const closeHosts = await replayOn(
    boot,
    Array.from({ length: size }, (_, index) => `127.0.0.${index + 1}`),
    fake.sshPort,
  );
  pointAt(desk, fake);
  desk.env['FIRSTBOOT_PACE'] = 'cloud';
  await desk.json(['presets', 'save', 'bench', `--provider=${id}`, `--ssh-port=${fake.sshPort}`]);
  const host = await inBrowser(desk, await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  try {
    const app = new Workbench(async () => host);
    await app.start();
    await app.write(USER_DATA);
    await app.page.getByLabel('Provider').selectOption(id);
    await app.button('Fleets, groups and export').click();
    await app.button('Create a managed group…').click();
    await app.page.getByLabel('How many', { exact: true }).fill(String(size));
    await app.button('Create').click();
    await app.button('Agree and launch').waitFor();

    const callTimes: number[] = [];
    fake.intercept = (_call, proceed) => (callTimes.push(performance.now()), proceed());
    const frames = await app.page.evaluateHandle(() => {
      const times: number[] = [];
      const onFrame = (time: number) => (times.push(time), requestAnimationFrame(onFrame));
      requestAnimationFrame(onFrame);
      return times;
    });
    const [startedAt, processorBefore] = [performance.now(), processorMs(host.pid)];
    await app.button('Agree and launch').click();
    await expect(app.verdict).toContainText(`Ready · ${size} ready.`, { timeout: 400_000 });
    const busiest = Math.max(
      ...callTimes.map(
        (from) => callTimes.filter((time) => time >= from && time < from + WINDOW_SECONDS * 1000).length,
      ),
    );
    return {
      seconds: (performance.now() - startedAt) / 1000,
      processor: processorMs(host.pid) - processorBefore,
      peak: peakMegabytes(host.pid),
      gaps: await frames.evaluate((times) =>
        times.slice(1).map((time, index) => time - (times[index] ?? time)),
      ),
      calls: callTimes.length,
      callsASecond: busiest / WINDOW_SECONDS,
    };
  } finally {
    await Promise.all([host.kill(), browser.close()]);
    closeHosts();
    await fake.close();
    desk.remove();
  }
}

test.for(['aws', 'google'] as const)(
  '%s: a group of 200 in the window, against one of 20',
  async (id, { boot, skip }) => {
    skip(process.platform !== 'linux', 'memory and processor time are read from /proc');
    paging.size = 500;
    const recorded = await recordBoot(await boot(USER_DATA));
    const [few, many] = [await watchGroup(id, 20, recorded), await watchGroup(id, 200, recorded)];
    for (const [size, { seconds, peak, gaps, calls, callsASecond }] of [
      [20, few],
      [200, many],
    ] as const) {
      const name = `${id}, ${size} members`;
      report(
        `${name}, peak memory of main`,
        peak,
        ' MB',
        500,
        `the last verdict came after ${seconds.toFixed(0)} s`,
      );
      report(
        `${name}, p99 of the window's frames`,
        percentile(gaps, 0.99),
        ' ms',
        100,
        `longest ${Math.max(...gaps).toFixed(0)} ms`,
      );
      report(
        `${name}, API calls in the busiest ${WINDOW_SECONDS} s`,
        callsASecond,
        '/s',
        SUSTAINED[id],
        `${calls} in all`,
      );
    }
    report(
      `${id}, processor time of main, 200 / 20`,
      many.processor / few.processor,
      '×',
      10,
      `${many.processor} ms against ${few.processor} ms`,
    );
  },
);
