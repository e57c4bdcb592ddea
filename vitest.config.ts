import { defineConfig } from 'vitest/config';

const WITH_GUESTS = {
  globalSetup: ['e2e/support/build-images.ts'],
  testTimeout: 120_000,
  hookTimeout: 120_000,
  maxConcurrency: 2,
  fileParallelism: false,
};

// These take the longest. CI runs them after `npm test`, which is kept under 15 minutes on 2 cores.
const LONG = [
  'e2e/guests/{corpus,lessons,official-validator,packaging,templates}.test.ts',
  'e2e/clouds/booted/{crash,groups,guests,startup-script}.test.ts',
  'e2e/{hardening,install}/*.test.ts',
];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{app,main,renderer,scripts}/**/*.test.ts', 'e2e/formats/*.test.ts'],
          testTimeout: 20_000,
        },
      },
      { test: { name: 'adapters', include: ['e2e/clouds/*.test.ts'], testTimeout: 20_000 } },
      {
        test: {
          ...WITH_GUESTS,
          name: 'guests',
          include: ['e2e/guests/**/*.test.ts', 'e2e/clouds/booted/*.test.ts'],
          exclude: LONG,
        },
      },
      { test: { ...WITH_GUESTS, name: 'long', include: LONG } },
      {
        test: {
          name: 'live',
          include: ['e2e/live/*.test.ts'],
          // Longer than a create, a watch and a destroy at their slowest, so that it never cuts off a clean-up.
          testTimeout: 2 * 3_600_000,
          disableConsoleIntercept: true,
        },
      },
      {
        test: {
          name: 'bench',
          include: ['e2e/bench/**/*.bench.ts'],
          globalSetup: ['e2e/support/build-images.ts'],
          testTimeout: 900_000,
          hookTimeout: 120_000,
          fileParallelism: false,
          disableConsoleIntercept: true,
        },
      },
    ],
  },
});
