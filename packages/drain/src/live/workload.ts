import type { V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import {
  getControllerOf,
  keyOf,
  type KubeClient,
  type KubeObject,
  Pods,
  type Resource,
  type Selection,
} from '@keelson/core';
import { isReady, isTerminating } from '../pods/pod-facts.ts';
import { LiveSet } from './live-set.ts';
import { Notifier } from './notifier.ts';

/** A ReplicaSet, StatefulSet or ReplicationController. */
export interface Controller extends KubeObject {
  spec?: { replicas?: number; selector?: V1LabelSelector | Record<string, string> };
}

export function podSelection({ kind, metadata, spec }: Controller): Selection {
  const selector = spec?.selector ?? {};
  const labelSelector =
    kind === 'ReplicationController' ? { matchLabels: selector as Record<string, string> } : selector;
  return { namespace: metadata?.namespace, labelSelector };
}

/** Of these pods, those that the controller owns and that are not on their way out. */
export function livePodsOf(controller: Controller, pods: Iterable<V1Pod>): V1Pod[] {
  return [...pods].filter(
    (pod) => getControllerOf(pod)?.uid === controller.metadata?.uid && !isTerminating(pod),
  );
}

/** A controller and its pods, kept current until the signal aborts. */
export class LiveWorkload {
  readonly #controller: Controller;
  readonly #controllers: LiveSet<Controller>;
  readonly #pods: LiveSet<V1Pod>;
  readonly #changes = new Notifier();

  constructor(
    client: Pick<KubeClient, 'list' | 'watch'>,
    resource: Resource<Controller>,
    controller: Controller,
    signal: AbortSignal,
  ) {
    const { namespace, name } = keyOf(controller);
    const common = { signal, onChange: this.#changes.notify };
    this.#controller = controller;
    this.#controllers = new LiveSet(client, resource, {
      ...common,
      namespace,
      fieldSelector: { 'metadata.name': name },
    });
    this.#pods = new LiveSet(client, Pods, { ...common, ...podSelection(controller) });
  }

  /**
   * Waits for `wanted` Ready pods that count, or for as many as the controller still asks for, if that is fewer.
   * Resolves to their number.
   */
  async untilReady(wanted: number, counts: (pod: V1Pod) => boolean, signal: AbortSignal): Promise<number> {
    let ready = 0;
    await this.#changes.until(() => {
      if (!this.#controllers.isSynced() || !this.#pods.isSynced()) return false;
      const [current] = this.#controllers.objects.values();
      if (
        !current ||
        current.metadata?.uid !== this.#controller.metadata?.uid ||
        current.metadata?.deletionTimestamp
      )
        return true;
      ready = livePodsOf(current, this.#pods.objects.values()).filter(
        (pod) => isReady(pod) && counts(pod),
      ).length;
      return ready >= Math.min(wanted, current.spec?.replicas ?? 1);
    }, signal);
    return ready;
  }
}
