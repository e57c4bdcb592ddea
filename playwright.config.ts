import { register } from 'node:module';
import { defineConfig } from '@playwright/test';
import which from 'which';
import { findElectron, windowObstacle } from './scripts/electron-binary.mjs';

// Vitest has such imports of its own.
if (!process.env['VITEST']) register('./e2e/support/raw-imports.mjs', import.meta.url);

export const CHROMIUM = {
  // Playwright's own download is used where the system has none.
  executablePath: which.sync('chromium', { nothrow: true }) ?? undefined,
  args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
};

const electronObstacle = findElectron()
  ? windowObstacle()
  : 'Its binary is not installed ("npm start" gets it)';
// Hosted macOS and Windows runners have none. `npm test` stops without it, so there nothing is left out.
const hasPodman = which.sync('podman', { nothrow: true }) !== null;
const WITHOUT_GUESTS = ['editing.spec.ts', 'files.spec.ts', 'habits.spec.ts'];

// Each worker loads this file again.
if (process.env['TEST_WORKER_INDEX'] === undefined && !process.env['VITEST']) {
  if (electronObstacle)
    console.log(`The journeys are skipped in Electron, and run in Chromium only. ${electronObstacle}.`);
  if (!hasPodman)
    console.log(`Podman is not installed, so all journeys are skipped but ${WITHOUT_GUESTS.join(', ')}.`);
}

export default defineConfig({
  testDir: 'e2e/journeys',
  ...(!hasPodman && { testMatch: WITHOUT_GUESTS }),
  timeout: 120_000,
  expect: { timeout: 30_000 },
  fullyParallel: true,
  workers: 2,
  reporter: 'list',
  use: { launchOptions: CHROMIUM, viewport: { width: 1440, height: 900 }, actionTimeout: 30_000 },
  projects: [{ name: 'web' }, ...(electronObstacle ? [] : [{ name: 'electron' }])],
});
