import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{app,main,renderer,scripts}/**/*.test.ts'],
          testTimeout: 20_000,
        },
      },
      { test: { name: 'adapters', include: ['e2e/clouds/*.test.ts'], testTimeout: 20_000 } },
      {
        test: {
          name: 'guests',
          include: ['e2e/guests/**/*.test.ts', 'e2e/clouds/booted/*.test.ts'],
          globalSetup: ['e2e/support/build-images.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          maxConcurrency: 2,
          fileParallelism: false,
        },
      },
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
