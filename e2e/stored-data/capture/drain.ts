import { Nodes, PodDisruptionBudgets, Pods, sleep } from '@keelson/core';
import { drainNode, drainNodes, drainStep } from '@keelson/drain';
import { type Capture, readDuring, readPool, startPool, waitForAny } from './scene.ts';

// These need the pod evicted although its replacement never becomes Ready.
const EVICT_AT_ONCE = { surge: false, allowDowntime: 'lasting' } as const;

/** A drain with every option that leaves a mark, while it waits for the replacement. */
export const captureSurge: Capture = async (client, namespace) => {
  const nodes = await startPool(client, namespace, ['spare']);
  const marks = { surge: true, conditions: true, leaveLoadBalancers: { delayMs: 0 }, deleteAfterMs: 600_000 };
  return readDuring(
    (signal) => drainNode(client, `${namespace}-node`, { ...marks, signal }),
    async () => {
      await waitForAny(client, Pods, namespace, (pod) => pod.spec?.nodeName === `${namespace}-spare`);
      return readPool(client, namespace);
    },
  ).finally(() => nodes.stop());
};

/** A step that has evicted the pod, and left the wait for its replacement to the next. */
export const captureStep: Capture = async (client, namespace) => {
  const nodes = await startPool(client, namespace, ['spare']);
  await drainStep(client, `${namespace}-node`, { ...EVICT_AT_ONCE, waitForReplacements: true, forMs: 3000 });
  return readPool(client, namespace).finally(() => nodes.stop());
};

/** A roll that has finished `done`, has `node` in this phase, and has `next` still to come. */
export function captureRoll(phase: 'draining' | 'hook' | 'recovering' | 'settling'): Capture {
  return async (client, namespace) => {
    const nodes = await startPool(client, namespace, ['done', 'next']);
    const node = `${namespace}-node`;
    if (phase === 'draining') {
      const spec = { minAvailable: 1, selector: {} };
      await client.create(PodDisruptionBudgets, { metadata: { namespace, name: 'web' }, spec });
    }
    const roll = (signal: AbortSignal): Promise<unknown> =>
      drainNodes(client, [`${namespace}-done`, node, `${namespace}-next`], {
        ...EVICT_AT_ONCE,
        maxUnavailable: 1,
        runId: namespace,
        settle: true,
        awaitReboot: true,
        signal,
        async onDrained(name, hook) {
          if (name !== node || phase === 'settling') await nodes.reboot(name, { downMs: 0 });
          else if (phase === 'hook') await sleep(Infinity, hook);
        },
      });
    return readDuring(roll, async () => {
      await waitForAny(client, Nodes, namespace, ({ metadata, spec }) => {
        const record = metadata?.annotations?.['drain.keelson.dev/run'];
        const isCordoned = spec?.unschedulable === true;
        return (
          metadata?.name === node && !!record?.includes(`"${phase}"`) && isCordoned !== (phase === 'settling')
        );
      });
      if (phase !== 'draining')
        await waitForAny(client, Pods, namespace, (pod) => (pod.spec?.nodeName ?? node) !== node);
      return readPool(client, namespace);
    }).finally(() => nodes.stop());
  };
}

/** A run that has finished `spare`, and left it cordoned. */
export const captureRetired: Capture = async (client, namespace) => {
  const nodes = await startPool(client, namespace, ['spare']);
  await drainNodes(client, [`${namespace}-spare`], {
    maxUnavailable: 1,
    runId: namespace,
    keepCordoned: true,
  });
  return readPool(client, namespace).finally(() => nodes.stop());
};
