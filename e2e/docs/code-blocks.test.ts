import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { simulateNodes } from '@keelson/testenv';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { useTestEnv } from '../support/test-env.ts';
import { codeBlocks } from './pages.ts';
import { fileFor, useSavedBlocks } from './saved-blocks.ts';

const exec = promisify(execFile);
const saved = useSavedBlocks();

describe('in plain Node, on a cluster', () => {
  const env = useTestEnv({ controllerManager: true, scheduler: true });
  let sim;
  beforeAll(async () => {
    sim = await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2', 'worker-3'] });
  });
  afterAll(() => sim?.stop());

  it.for(codeBlocks.filter(({ runs }) => runs).map((block) => [block.place, block]))(
    '%s runs',
    async ([, block]) => {
      const options = {
        cwd: saved.folder,
        env: { ...process.env, KUBECONFIG: env.kubeconfigPath },
        timeout: 100_000,
        killSignal: 'SIGKILL',
      };
      await expect(exec(process.execPath, [fileFor(block)], options)).resolves.toBeDefined();
    },
  );
});
