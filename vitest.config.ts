import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{app,main,renderer,scripts}/**/*.test.ts', 'e2e/clouds/*.test.ts'],
          testTimeout: 20_000,
        },
      },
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
