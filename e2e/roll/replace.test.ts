import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Nodes, Pods } from '@keelson/core';
import { getDrainStatus, planRbacRules, runRbacRules } from '@keelson/drain';
import { simulateNodes } from '@keelson/testenv';
import { expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { commandFor } from '../cli/command.ts';
import { isReady } from '../drain/stage.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { startAutoscaler } from './autoscaler.ts';
import { startHookService } from './hook-service.ts';
import { startObserver } from './observer.ts';
import { createWorkloads, NODES, WORKLOADS } from './world.ts';

const env = useTestEnv({ nodeLifecycle: true, scheduler: true });
const MANUAL = readFileSync(join(import.meta.dirname, '../../docs/rolling-a-pool.md'), 'utf8');
const manifests = parseAllDocuments(/```yaml\n([^]*?)```/.exec(MANUAL)[1]).map((document) => document.toJS());
const ofKind = (wanted) => manifests.find(({ kind }) => kind === wanted);
const job = ofKind('Job');
const { namespace } = job.metadata;
const podSpec = job.spec.template.spec;
// The Job's pod runs on the fifth node in the roll's order, and then on a new one.
const OWN_NODE = 'worker-5';
const RUNNER = { runner: 'true' };

const rightsIn = (rules) =>
  new Set(
    rules.flatMap(({ apiGroups: [group], resources, verbs }) =>
      resources.flatMap((resource) => verbs.map((verb) => `${verb} ${resource}.${group}`)),
    ),
  );

it("gives the manual's Job exactly the rights of a run and its plan", () => {
  const { cluster, records } = runRbacRules({ onDrained: () => {} });
  const granted = [...ofKind('ClusterRole').rules, ...ofKind('Role').rules];
  expect(rightsIn(granted)).toEqual(rightsIn([...cluster, ...records, ...planRbacRules()]));
});

/** Does what a kubelet would for the Job's next pod: it runs the command, as the Job's ServiceAccount. */
async function runNextPod(user, hook, earlier?) {
  const { metadata, spec } = await until(async () =>
    (await env.client.list(Pods, { namespace })).items.find(
      (pod) => isReady(pod) && pod.metadata.name !== earlier,
    ),
  );
  const inPod = { KUBERNETES_SERVICE_HOST: '127.0.0.1', POD_NAME: metadata.name, POD_NAMESPACE: namespace };
  const args = [...podSpec.containers[0].args, '--exec', hook, '--lease-duration=12s', '-ojson'];
  const roll = commandFor(user, inPod).spawn(...args);
  onTestFinished(() => void roll.kill('SIGKILL'));
  return { name: metadata.name, node: spec.nodeName, roll };
}

it(
  'replaces a busy pool beside an autoscaler, from a Job on one of its nodes',
  { timeout: 400_000 },
  async () => {
    const nodes = NODES.map((node) =>
      node.name === OWN_NODE ? { ...node, labels: { ...node.labels, ...RUNNER } } : node,
    );
    const sim = await simulateNodes(env.client, {
      nodes,
      readyAfterMs: 300,
      terminateAfterMs: 100,
      bindClaims: true,
    });
    onTestFinished(() => sim.stop());
    await createWorkloads(env.client);
    const preview = await commandFor(env)('plan', ...podSpec.containers[0].args.slice(1), '-ojson');
    const observer = await startObserver(env.client);
    onTestFinished(observer.stop);
    podSpec.nodeSelector = RUNNER;
    await env.apply(manifests);
    const user = await env.createUser({ serviceAccount: { namespace, name: podSpec.serviceAccountName } });

    const replaced = [];
    const hook = await startHookService((name) => {
      replaced.push(name);
      if (name === first.node) first.roll.kill('SIGKILL');
      return cloud.terminate(name);
    });
    const first = await runNextPod(user, hook);
    const cloud = startAutoscaler(env.client, sim, RUNNER);
    onTestFinished(cloud.stop);
    const killed = await first.roll;
    expect([killed.code, replaced.length, replaced.at(-1)], killed.stderr).toEqual([null, 5, OWN_NODE]);

    // A node that nothing needs comes and goes while the roll is down.
    const second = await runNextPod(user, hook, first.name);
    await cloud.add('c');
    await until(() => cloud.removed.length > 0);
    const { code, json, stderr } = await second.roll;
    expect(code, stderr).toBe(0);
    expect(stderr).toContain(`4 nodes finished, ${OWN_NODE} under way`);
    await cloud.stop();

    const seen = await observer.finish();
    const wentDown = Object.keys(seen.fewestServing).filter((app) => seen.fewestServing[app] === 0);
    const planned = preview.json.workloads.filter(({ downtime }) => downtime !== 'none');
    expect(planned.map(({ name, downtime }) => `${name} ${downtime}`).toSorted()).toEqual([
      'ledger brief',
      'reports brief',
    ]);
    expect(wentDown.toSorted()).toEqual(['ledger', 'reports']);
    for (const { name, isOver } of json.outages)
      expect([wentDown.includes(name), isOver]).toEqual([true, true]);
    for (const { name, minAvailable = 0 } of WORKLOADS)
      expect(seen.fewestServing[name], name).toBeGreaterThanOrEqual(minAvailable);
    expect(seen).toMatchObject({ fewestNodes: 8, zoneOrder: ['a', 'b', 'c'] });

    expect([replaced.length, new Set(replaced)]).toEqual([9, new Set(NODES.map(({ name }) => name))]);
    expect(cloud.added).toEqual(expect.arrayContaining(cloud.removed));
    expect(await getDrainStatus(env.client)).toEqual({ cordons: [], runs: [], surges: [] });
    const { items } = await env.client.list(Nodes);
    expect(JSON.stringify(items.map(({ metadata }) => metadata.annotations))).not.toContain('do-not-disrupt');
  },
);
