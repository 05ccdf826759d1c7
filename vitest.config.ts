import { defaultExclude, defineConfig } from 'vitest/config';

const RELEASE_TESTS = 'e2e/{install,release}/**/*.test.ts';
const WITHOUT_CLUSTER = [
  'e2e/docs/{block-types,links,troubleshooting}.test.ts',
  'e2e/{apiclient/bundle,core/routes,crd/types-for}.test.ts',
];

export default defineConfig({
  test: {
    // Cluster tests mostly wait, but each file runs a control plane of its own.
    maxWorkers: 3,
    coverage: { include: ['packages/*/src/**/*.ts'], reporter: ['text', 'html'], reportOnFailure: true },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{packages,examples,scripts}/**/*.test.ts', ...WITHOUT_CLUSTER],
          // These are for `node --test`, and the release tests run them in a copy.
          exclude: [...defaultExclude, 'examples/database-operator/test/**'],
          testTimeout: 120_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 20_000, interval: 25 } },
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['e2e/**/*.test.ts'],
          exclude: [...defaultExclude, RELEASE_TESTS, ...WITHOUT_CLUSTER],
          testTimeout: 120_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 30_000, interval: 25 } },
        },
      },
      {
        test: {
          name: 'release',
          include: [RELEASE_TESTS],
          globalSetup: 'e2e/release/pack-once.ts',
          testTimeout: 120_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
