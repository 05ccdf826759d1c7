import { join } from 'node:path';
import { defaultExclude, defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

// Tests start the command and the examples from source hundreds of times. This halves the cost of each start.
process.env['NODE_COMPILE_CACHE'] ??= join(import.meta.dirname, 'node_modules/.cache/node');

const RELEASE_TESTS = 'e2e/{install,release}/**/*.test.ts';
const WITHOUT_CLUSTER = [
  'e2e/docs/{block-types,drain-rbac,links,troubleshooting}.test.ts',
  'e2e/{apiclient/bundle,core/{dry-run-option,routes,wrong-client},crd/types-for}.test.ts',
];

/** The installs take minutes on one core. Last in line, they would leave the other idle. */
class InstallsFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!moduleId.endsWith('/install.test.ts'));
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Cluster tests mostly wait, but each file runs a control plane of its own.
    maxWorkers: 3,
    sequence: { sequencer: InstallsFirst },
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
