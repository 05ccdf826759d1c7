import { manifestsFor, type Operator } from '@keelson/runtime';
import type { Access, TestEnv } from '@keelson/testenv';

/** Applies an operator's manifests, and resolves to its ServiceAccount. The test runs it, so it gets no Deployment. */
export async function installOperator(env: TestEnv, operator: Operator): Promise<Access> {
  await env.apply(manifestsFor(operator, { image: 'unused' }).filter(({ kind }) => kind !== 'Deployment'));
  return env.createUser({ serviceAccount: { namespace: operator.name, name: operator.name } });
}
