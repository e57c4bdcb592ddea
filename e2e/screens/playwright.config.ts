import { defineConfig } from '@playwright/test';
import journeys from '../../playwright.config.ts';

const SIZES = [
  { width: 1024, height: 700 },
  ...(process.env['FIRSTBOOT_SHOTS'] ? [{ width: 1920, height: 1080 }] : []),
];

export default defineConfig({
  ...journeys,
  testDir: '.',
  // Without Podman, only those that boot no guest.
  testMatch: journeys.testMatch && ['editing.spec.ts', 'teaching.spec.ts'],
  outputDir: '../../test-results/screens',
  timeout: 600_000,
  expect: { timeout: 30_000 },
  // Each size has a tour of its own, because panes that are resized end up elsewhere than panes that start so.
  projects: SIZES.map((viewport) => ({ name: String(viewport.width), use: { viewport } })),
});
