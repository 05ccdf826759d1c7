import { startTestEnv, type TestEnv, type TestEnvOptions } from '@keelson/testenv';
import { afterAll, beforeAll } from 'vitest';

/** A control plane for the enclosing file or `describe`. Read its fields inside tests and hooks, not before. */
export function useTestEnv(options: TestEnvOptions | (() => Promise<TestEnvOptions>) = {}): TestEnv {
  const env: Partial<TestEnv> = {};
  beforeAll(async () => {
    Object.assign(env, await startTestEnv(typeof options === 'function' ? await options() : options));
  });
  afterAll(() => env.stop?.());
  return env as TestEnv;
}
