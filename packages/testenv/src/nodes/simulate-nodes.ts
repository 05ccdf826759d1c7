import { randomUUID } from 'node:crypto';
import {
  type Abortable,
  isAlreadyExists,
  type KubeClient,
  listWatch,
  mapConcurrently,
  Nodes,
  type ObjectKey,
  Pods,
  retryOnConflict,
  sleep,
} from '@keelson/core';
import { checkDuration, createScope, onAbort, quote } from '@keelson/core/toolkit';
import type { V1Node, V1Pod } from '@kubernetes/client-node';
import {
  buildNode,
  type NodeSpec,
  OS_IMAGE,
  type Readiness,
  readyCondition,
  taintsFor,
} from './node-status.ts';
import { type FinishOptions, finishPod } from './finish-pod.ts';
import { Kubelet, type PodDelay } from './kubelet.ts';
import { provisionVolumes } from './provisioner.ts';

export interface SimulateNodesOptions {
  nodes?: readonly (string | NodeSpec)[] | undefined;
  /** From the moment a pod is seen on a node until it is Running and Ready. It is Pending meanwhile. Default 0. */
  readyAfterMs?: PodDelay | undefined;
  /** From the moment a pod is seen terminating until it is removed, whatever its grace period. It is unready meanwhile. Default 0. */
  terminateAfterMs?: PodDelay | undefined;
  /**
   * Creates a volume for each claim, whatever its storage class, and the controller manager binds it. With
   * `WaitForFirstConsumer`, the volume is tied to the zone of the node that the scheduler chose.
   */
  bindClaims?: boolean | undefined;
  /** Cancels the startup, or stops the running simulation. */
  signal?: AbortSignal | undefined;
}

export interface RebootOptions extends Abortable {
  /** How long the node is down. Default 0. */
  downMs?: number | undefined;
  /** Runs while the node is down, before `downMs` starts. The node comes back even if this throws. */
  whileDown?: (() => unknown) | undefined;
}

export interface SimulatedNodes {
  /** Creates a Ready node. If the node exists, it is reused if an earlier simulation created it. Otherwise this rejects. */
  addNode(node: string | NodeSpec, options?: Abortable): Promise<V1Node>;
  /**
   * Sets the Ready condition, and the `NoSchedule` taint that goes with it. While a node is `'unknown'`, its pods
   * neither start nor terminate.
   */
  setReady(name: string, ready: Readiness, options?: Abortable): Promise<V1Node>;
  /** Makes the node `'unknown'`, then Ready with a new `status.nodeInfo.bootID`. Resolves once it is back. */
  reboot(name: string, options?: RebootOptions): Promise<V1Node>;
  /**
   * Makes the containers of a Running pod exit. The pod becomes `Succeeded` or `Failed`, unless its `restartPolicy`
   * starts them again.
   */
  finishPod(key: ObjectKey, options?: FinishOptions): Promise<V1Pod>;
  /** Leaves nodes and pods as they are. Rejects if a delay function threw, or a write failed permanently. */
  stop(): Promise<void>;
}

/**
 * Stands in for kubelets: pods bound to its nodes become Running and Ready, and terminating ones become
 * unready, reach a terminal phase and are removed. It starts only Pending pods that have no Ready condition, so it
 * does not overwrite a status that a test wrote. It uses one watch, which
 * keeps the process alive until `stop()`, the signal, or the closing of the client.
 *
 * @example
 * const nodes = await simulateNodes(env.client, { nodes: ['worker-1', 'worker-2'], readyAfterMs: 200 });
 * await nodes.reboot('worker-1', { downMs: 1000 });
 * await nodes.stop();
 */
export async function simulateNodes(
  client: Pick<KubeClient, 'get' | 'list' | 'watch' | 'create' | 'patch' | 'delete'>,
  { nodes = [], readyAfterMs = 0, terminateAfterMs = 0, bindClaims, signal }: SimulateNodesOptions = {},
): Promise<SimulatedNodes> {
  const delays = { readyAfterMs, terminateAfterMs };
  for (const [name, delay] of Object.entries(delays))
    if (typeof delay !== 'function') checkDuration(name, delay);
  if (!Array.isArray(nodes))
    throw new TypeError(`nodes must be an array of names or specs, but is ${quote(nodes)}.`);
  const scope = createScope({ signal });
  const names = new Set<string>();
  const failures: unknown[] = [];
  const onFailure = (error: unknown): void => {
    if (!scope.signal.aborted && failures.length === 0) failures.push(error);
  };
  const kubelet = new Kubelet({ client, delays, signal: scope.signal, onFailure });
  onAbort(scope.signal, () => void kubelet.stop());

  async function setReady(name: string, ready: Readiness, options: Abortable = {}): Promise<V1Node> {
    if (!names.has(name)) throw new TypeError(`${quote(name)} is not a simulated node. Call addNode first.`);
    if (typeof ready !== 'boolean' && ready !== 'unknown') {
      throw new TypeError(`ready must be true, false or "unknown", but is ${quote(ready)}.`);
    }
    return report(name, ready, options);
  }

  async function reboot(
    name: string,
    { downMs = 0, whileDown, signal }: RebootOptions = {},
  ): Promise<V1Node> {
    checkDuration('downMs', downMs);
    await setReady(name, 'unknown', { signal });
    const boot = (): Promise<V1Node> => report(name, true, { signal }, { bootID: randomUUID() });
    try {
      await whileDown?.();
    } catch (error) {
      await boot();
      throw error;
    }
    await sleep(downMs, { signal });
    return boot();
  }

  function report(
    name: string,
    ready: Readiness,
    options: Abortable,
    nodeInfo?: { bootID: string },
  ): Promise<V1Node> {
    kubelet.setReachable(name, ready !== 'unknown');
    const status = { conditions: [readyCondition(ready)], nodeInfo };
    return retryOnConflict(async () => {
      const viaStatus = { ...options, subresource: 'status' };
      const node = await client.patch(Nodes, { name }, { type: 'strategic', body: { status } }, viaStatus);
      const body = {
        metadata: { resourceVersion: node.metadata?.resourceVersion },
        spec: { taints: taintsFor(ready, node.spec?.taints ?? []) },
      };
      return client.patch(Nodes, { name }, { type: 'merge', body }, options);
    }, options);
  }

  async function addNode(given: string | NodeSpec, options: Abortable = {}): Promise<V1Node> {
    const spec = typeof given === 'string' ? { name: given } : given;
    let needsReadying = true;
    const node = await client.create(Nodes, buildNode(spec), options).then(
      (created) => {
        // The TaintNodesByCondition plugin, if it is on, has added a taint.
        needsReadying = (created.spec?.taints?.length ?? 0) !== (spec.taints?.length ?? 0);
        return created;
      },
      async (error: unknown) => {
        const existing = isAlreadyExists(error) ? await client.get(Nodes, spec, options) : undefined;
        if (existing?.status?.nodeInfo?.osImage !== OS_IMAGE) throw error;
        return existing;
      },
    );
    names.add(spec.name);
    kubelet.setReachable(spec.name, true);
    return needsReadying ? setReady(spec.name, true, options) : node;
  }

  const events = listWatch(client, Pods, {
    fieldSelector: 'spec.nodeName!=',
    transform: withoutManagedFields,
    backoff: { initialMs: 50, maxMs: 500 },
    signal: scope.signal,
  });
  try {
    await mapConcurrently(nodes, (node) => addNode(node, scope), { concurrency: 10, signal: scope.signal });
    for (let event; event?.type !== 'synced'; kubelet.observe(event)) event = (await events.next()).value;
  } catch (error) {
    scope.close();
    throw error;
  }
  // Once it has synced, only an abort or a closed client ends the watch.
  const watching = (async () => {
    for await (const event of events) kubelet.observe(event);
  })().catch(() => scope.close());
  const provisioning = bindClaims
    ? provisionVolumes(client, scope.signal, onFailure).catch(onFailure)
    : undefined;

  return {
    addNode,
    setReady,
    reboot,
    finishPod: (key, options) => finishPod(client, names, key, options),
    async stop() {
      scope.close();
      await Promise.all([watching, provisioning, kubelet.stop()]);
      if (failures.length > 0) throw failures[0];
    },
  };
}

function withoutManagedFields(pod: V1Pod): V1Pod {
  delete pod.metadata?.managedFields;
  return pod;
}
