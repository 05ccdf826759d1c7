import { Deployments, getControllerOf, type KubeObject, Pods, ReplicaSets } from '@keelson/core';
import { checkMove } from '@keelson/drain';
import type { Manager } from '@keelson/runtime';
import type { AdmissionContext, WebhookServer } from '@keelson/webhook';
import type { V1Eviction, V1Pod } from '@kubernetes/client-node';
import { editMove, holdsEvictions, MOVE_TIMEOUT_MS } from './move.ts';

/** With the value `true`, on a namespace, a Deployment or a pod. */
export const OPT_OUT_LABEL = 'eviction-guard.keelson.dev/ignore';

// Shorter than the server's own deadline, which would deny the eviction.
const ANSWER_WITHIN_MS = 8000;
const HELD = { retryLater: 'eviction-guard is starting a replacement, and will then evict this pod' };

/** Holds an eviction that would cause a gap, and asks the controller to move that pod. */
export function addEvictionWebhook({ client, cache, logger }: Manager, webhooks: WebhookServer): void {
  async function hasOptedOut(pod: V1Pod, signal: AbortSignal): Promise<boolean> {
    const ownerOf = async (child: KubeObject | undefined, kind: typeof ReplicaSets | typeof Deployments) => {
      const name = child && getControllerOf(child)?.name;
      return name
        ? cache.find<KubeObject>(kind, { namespace: pod.metadata?.namespace, name }, { signal })
        : undefined;
    };
    const deployment = await ownerOf(await ownerOf(pod, ReplicaSets), Deployments);
    return [pod, deployment].some((one) => one?.metadata?.labels?.[OPT_OUT_LABEL] === 'true');
  }

  async function mustWait(eviction: V1Eviction, context: AdmissionContext<V1Eviction>): Promise<boolean> {
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const { preconditions, gracePeriodSeconds } = eviction.deleteOptions ?? {};
    const key = { namespace: context.namespace, name: eviction.metadata?.name ?? '' };
    const pod = await cache.find(Pods, key, { signal });
    const uid = pod?.metadata.uid;
    if (!pod || (preconditions?.uid ?? uid) !== uid) return false;
    // A pod that is being replaced has no controller.
    if ((getControllerOf(pod)?.kind ?? 'ReplicaSet') !== 'ReplicaSet') return false;
    const { needsSurge, movedBy } = await checkMove(cache, pod, { signal });
    if (!needsSurge || movedBy === 'drain' || (await hasOptedOut(pod, signal))) return false;
    if (context.dryRun) {
      // Nothing will move, so a 429 would be retried for ever.
      context.warn(`The eviction guard would first start a replacement for ${key.name}.`);
      return false;
    }
    const started = { uid, deadline: new Date(Date.now() + MOVE_TIMEOUT_MS) };
    const move = await editMove(
      client,
      pod,
      (current) => (current?.gaveUp ? current : { ...(current ?? started), gracePeriodSeconds }),
      { signal },
    );
    return move !== undefined && holdsEvictions(move);
  }

  webhooks.validate(
    Pods,
    async (eviction, context) => {
      try {
        return (await mustWait(eviction, context)) ? HELD : [];
      } catch (error) {
        logger.warn(
          { err: error, namespace: context.namespace, name: eviction.metadata?.name },
          'An eviction passes unguarded',
        );
        return [];
      }
    },
    {
      subresource: 'eviction',
      failurePolicy: 'Ignore',
      namespaceSelector: { matchExpressions: [{ key: OPT_OUT_LABEL, operator: 'NotIn', values: ['true'] }] },
    },
  );
}
