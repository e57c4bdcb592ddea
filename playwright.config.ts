import { defineConfig } from '@playwright/test';
import which from 'which';

export const CHROMIUM = {
  // Playwright's own download is used where the system has none.
  executablePath: which.sync('chromium', { nothrow: true }) ?? undefined,
  args: ['--disable-background-networking', '--disable-component-update', '--disable-quic'],
};

export default defineConfig({
  testDir: 'e2e/journeys',
  timeout: 120_000,
  expect: { timeout: 30_000 },
  fullyParallel: true,
  workers: 2,
  reporter: 'list',
  use: { launchOptions: CHROMIUM, viewport: { width: 1440, height: 900 }, actionTimeout: 30_000 },
  projects: [{ name: 'web' }, { name: 'electron' }],
});
