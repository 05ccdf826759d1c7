import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Cluster tests mostly wait, but each file runs a control plane of its own.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{packages,examples,scripts}/**/*.test.ts'],
          testTimeout: 30_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['e2e/**/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 30_000, interval: 25 } },
        },
      },
    ],
  },
});
