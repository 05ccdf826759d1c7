import assert from 'node:assert/strict';
import { test } from 'node:test';
import { manifestsFor, OperatorManager } from '@keelson/runtime';
import { exploreFaults, startTestEnv } from '@keelson/testenv';
import { operator } from '../src/operator.ts';
import { scenario } from './scenario.ts';

await test('survives every fault, with no rights but those of its manifests', async (context) => {
  const env = await startTestEnv({
    args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
  });
  context.after(() => env.stop());
  await env.apply(manifestsFor(operator, { image: 'unused' }));

  const report = await exploreFaults(env, {
    user: await env.createUser({ serviceAccount: { namespace: operator.name, name: operator.name } }),
    start: ({ client, namespace, signal }) =>
      new OperatorManager(operator, { client, namespace }).run({ signal }),
    scenario,
    concurrency: 4,
  });
  assert.deepEqual(report.forbidden, []);
  assert.equal(report.verdict, 'passed', report.failures[0]?.message);
});
