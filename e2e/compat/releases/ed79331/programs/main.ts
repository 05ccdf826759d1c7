// Runs every program on one control plane, and prints "passed" or the error for each, as JSON.
import { inspect } from 'node:util';
import { keyOf, Namespaces } from '@keelson/core';
import { type Access, simulateNodes, startTestEnv } from '@keelson/testenv';
import * as drain from './drain.ts';
import * as operators from './operators.ts';
import { ROLES } from './roles.ts';
import * as writes from './writes.ts';

const env = await startTestEnv({
  controllerManager: true,
  scheduler: true,
  crds: new URL('../crds', import.meta.url),
});
try {
  const admin = env.client;
  const nodes = await simulateNodes(admin);
  const users = new Map<string, Access>();
  for (const [role, rules] of Object.entries(ROLES)) users.set(role, await env.createUser({ rules }));
  const results = await Promise.all(
    Object.entries({ ...drain, ...writes, ...operators }).map(async ([name, program]) => {
      const namespace = keyOf(await admin.create(Namespaces, { metadata: { generateName: 'program-' } })).name;
      const running = program({ admin, namespace, nodes, as: (role) => users.get(role)! });
      return [name, await running.then(() => 'passed', inspect)];
    }),
  );
  await nodes.stop();
  console.log(JSON.stringify(Object.fromEntries(results), null, 2));
  if (results.some(([, result]) => result !== 'passed')) process.exitCode = 1;
} finally {
  await env.stop();
}
