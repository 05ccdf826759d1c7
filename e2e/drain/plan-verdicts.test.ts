import { PodDisruptionBudgets, Pods, sleep, StatefulSets } from '@keelson/core';
import { planDrain } from '@keelson/drain';
import * as fc from 'fast-check';
import { beforeAll, describe, it } from 'vitest';
import { until } from '../support/until.ts';
import { LINGERS, useStages } from './stage.ts';

const { env, createStage } = useStages();

const workload = fc
  .record({
    kind: fc.constantFrom('Deployment', 'Deployment', 'StatefulSet', 'bare'),
    replicas: fc.integer({ min: 1, max: 3 }),
    hasUnreadyPod: fc.constantFrom(false, false, false, true),
    unhealthyPodEvictionPolicy: fc.constantFrom('IfHealthyBudget', 'AlwaysAllow'),
    budget: fc.constantFrom(
      undefined,
      { maxUnavailable: 1 },
      { maxUnavailable: 1 },
      { maxUnavailable: 2 },
      { maxUnavailable: 0 },
      { minAvailable: 0 },
      { minAvailable: 1 },
      { minAvailable: 2 },
      { minAvailable: '50%' },
      { minAvailable: '100%' },
    ),
  })
  // Here the outcome is a race: the unready pod may go only while a healthy one is left.
  .filter(
    ({ kind, hasUnreadyPod, budget }) => !(kind === 'bare' && hasUnreadyPod && budget?.minAvailable === 0),
  );
const clusters = await fc.sample(
  fc.record({
    workloads: fc.array(workload, { minLength: 1, maxLength: 2 }),
    surge: fc.constantFrom(false, undefined, true),
  }),
  { seed: 7, numRuns: 30, unbiased: true },
);

async function build(stage, { kind, replicas, hasUnreadyPod, unhealthyPodEvictionPolicy, budget }, name) {
  const pods =
    kind === 'bare'
      ? await Promise.all(
          Array.from({ length: replicas }, (_, index) =>
            stage.addPod(`${name}-${index}`, { labels: { app: name } }),
          ),
        )
      : await stage.addWorkload(
          name,
          replicas,
          kind === 'StatefulSet'
            ? { resource: StatefulSets, annotations: LINGERS, spec: { podManagementPolicy: 'Parallel' } }
            : {},
        );
  if (hasUnreadyPod) await stage.markReady(pods[0].metadata.name, false);
  if (budget)
    await stage.addBudget(name, { ...budget, unhealthyPodEvictionPolicy }, replicas - Number(hasUnreadyPod));
}

/**
 * A budget remembers an evicted pod by name until its controller has seen that pod terminating, or for two minutes.
 * A StatefulSet reuses names, so its pods must not vanish faster than real ones could.
 */
async function removeOnceBudgetsKnow(signal) {
  while (!signal.aborted) {
    const { items: pods } = await env.client.list(Pods, {
      labelSelector: 'statefulset.kubernetes.io/pod-name',
    });
    const { items: budgets } = await env.client.list(PodDisruptionBudgets);
    for (const { metadata } of pods.filter((pod) => pod.metadata.deletionTimestamp)) {
      const remembers = (budget) =>
        budget.metadata.namespace === metadata.namespace && budget.status.disruptedPods?.[metadata.name];
      if (budgets.some(remembers)) continue;
      await env.client.delete(Pods, metadata, {
        gracePeriodSeconds: 0,
        preconditions: { uid: metadata.uid },
      });
    }
    await sleep(200);
  }
}

describe('on random clusters', () => {
  const verdicts = [];
  beforeAll(() => {
    const stop = new AbortController();
    const removing = removeOnceBudgetsKnow(stop.signal);
    return () => (stop.abort(), removing);
  });

  it.concurrent.for(clusters)(
    'the verdict agrees with the drain: %j',
    async ({ workloads, surge }, { expect }) => {
      const stage = await createStage();
      await Promise.all(workloads.map((spec, index) => build(stage, spec, `app${index}`)));
      await stage.addNode('b');
      const plan = await planDrain(env.client, stage.node, { force: true, surge });
      verdicts.push(plan.verdict);
      const drain = stage.drain({ surge });
      if (plan.verdict !== 'blocked') {
        await drain.done;
        const hadToWait = drain.events.some(
          ({ pod }) => pod?.state === 'blocked' || pod?.state === 'replacing',
        );
        // A slow drain may be lucky, but a ready one never waits.
        expect(hadToWait && plan.verdict === 'ready').toBe(false);
        return;
      }
      // Which pod of a workload is left over is a race, but how many is not.
      const stuck = plan.pods.filter(({ verdict }) => verdict === 'blocked').length;
      const count = (state) => plan.pods.filter(({ name }) => drain.latest(name)?.state === state).length;
      await until(() => count('evicted') >= plan.pods.length - stuck && count('blocked') > 0);
      await drain.cancel();
      // With every replacement Ready and every budget counted, the server itself must still say no.
      await until(async () =>
        (await stage.listPods()).every(
          (pod) => pod.spec.nodeName === stage.node || pod.status.phase === 'Running',
        ),
      );
      const left = (await stage.listPods()).filter((pod) => pod.spec.nodeName === stage.node);
      expect(left).toHaveLength(stuck);
      for (const { metadata } of left) {
        await expect(env.client.evict(stage.key(metadata.name), { dryRun: true })).rejects.toMatchObject({
          code: 429,
        });
      }
    },
  );

  it('every verdict came up', ({ expect }) => {
    expect(new Set(verdicts)).toEqual(new Set(['ready', 'slow', 'blocked']));
  });
});
