import type { V1Container, V1Pod, V1PodSpec, V1ResourceQuota, V1StatefulSet } from '@kubernetes/client-node';
import { getControllerOf } from '@keelson/core';
import { getOrCreate } from '../facts/get-or-create.ts';
import { groupBy } from '../facts/group-by.ts';
import { isFinished, isReady, isTerminating } from '../facts/pods.ts';
import { readSurgeRecord } from '../facts/surge-record.ts';
import { controllerKindOf, type Controllers } from './controllers.ts';
import { quotaRefusal } from './rules/quota.ts';
import type { Move } from './simulation/scenario.ts';

export type Successor = Pick<Move, 'replacement' | 'ordinal' | 'unknown' | 'refusals'> & {
  /** Its template names a node, so no scheduler is asked. */
  isBound?: boolean;
};

/** Works out what a controller will create in place of a pod. */
export class Successors {
  readonly #controllers: Controllers;
  readonly #quotas: Map<string | undefined, V1ResourceQuota[]>;
  readonly #unready: Map<string | undefined, V1Pod[]>;
  readonly #leaving: Map<string | undefined, V1Pod[]>;
  readonly #shared = new Map<string, Successor>();

  constructor(controllers: Controllers, pods: readonly V1Pod[], quotas: readonly V1ResourceQuota[] = []) {
    this.#controllers = controllers;
    this.#quotas = groupBy(quotas, ({ metadata }) => metadata?.namespace);
    this.#leaving = groupBy(
      pods.filter((pod) => !isFinished(pod) && (isTerminating(pod) || readSurgeRecord(pod))),
      ({ metadata }) => metadata?.namespace,
    );
    this.#unready = groupBy(
      pods.filter((pod) => controllerKindOf(pod) === 'StatefulSet' && !isReady(pod) && !isTerminating(pod)),
      (pod) => getControllerOf(pod)?.uid,
    );
  }

  of(pod: V1Pod): Successor {
    const owner = getControllerOf(pod);
    if (!owner) return {};
    const kind = controllerKindOf(pod);
    if (kind === 'ReplicaSet' || kind === 'ReplicationController')
      return getOrCreate(this.#shared, owner.uid, () => this.#build(pod));
    return kind === 'StatefulSet' ? { ...this.#build(pod), ...this.#inStatefulSet(pod) } : this.#build(pod);
  }

  /** It starts from the live pod, which has been through defaulting and admission. */
  #build(pod: V1Pod): Successor {
    const kind = controllerKindOf(pod);
    const controller = this.#controllers.of(pod);
    const isUnread = kind && !this.#controllers.wasRead(kind);
    if (kind && !isUnread && (!controller || controller.metadata?.deletionTimestamp)) return {};
    const template = controller?.spec?.template?.spec;
    if (template?.nodeName) return { isBound: true };
    const { nodeName: _nodeName, ...spec } = pod.spec ?? { containers: [] };
    if (template?.schedulingGates) spec.schedulingGates = template.schedulingGates;
    // A pod's generation moves when it is resized in place. Its replacement starts at the template's size.
    if (template && (pod.metadata?.generation ?? 1) > 1) Object.assign(spec, sizedAs(template, spec));
    const replacement: V1Pod = { metadata: pod.metadata ?? {}, spec };
    const quotas = this.#quotas.get(pod.metadata?.namespace) ?? [];
    const leaving = this.#leaving.get(pod.metadata?.namespace);
    return {
      replacement,
      unknown: isUnread ? `its ${kind} could not be listed` : undefined,
      refusals: {
        evict: quotaRefusal(replacement, quotas, 'evict', leaving),
        surge: quotaRefusal(replacement, quotas, 'surge', leaving),
      },
    };
  }

  #inStatefulSet(pod: V1Pod): Successor {
    const { metadata, spec, status } = (this.#controllers.of(pod) ?? {}) as V1StatefulSet;
    if (!spec) return {};
    const ordinal = ordinalOf(pod);
    const revision = pod.metadata?.labels?.['controller-revision-hash'];
    const isHeldBack =
      ordinal - (spec.ordinals?.start ?? 0) < (spec.updateStrategy?.rollingUpdate?.partition ?? 0);
    const next = isHeldBack ? status?.currentRevision : status?.updateRevision;
    const changes = revision && next && revision !== next;
    const unknown = changes ? { unknown: 'its StatefulSet will recreate it from another revision' } : {};
    if (spec.podManagementPolicy === 'Parallel') return unknown;
    const before = this.#unready.get(metadata?.uid)?.find((sibling) => ordinalOf(sibling) < ordinal);
    const evict = `its StatefulSet starts it only after ${before?.metadata?.name} is Ready`;
    return { ...unknown, ordinal, ...(before && { refusals: { evict } }) };
  }
}

function ordinalOf({ metadata }: V1Pod): number {
  return Number(metadata?.name?.split('-').at(-1));
}

function sizedAs(template: V1PodSpec, live: V1PodSpec): Partial<V1PodSpec> {
  const declared = [...template.containers, ...(template.initContainers ?? [])];
  const resize = (container: V1Container): V1Container => {
    const { limits, requests } = declared.find(({ name }) => name === container.name)?.resources ?? {};
    const now = container.resources;
    // In a pod, but not in a template, a limit without a request becomes the request.
    return {
      ...container,
      resources: {
        limits: { ...now?.limits, ...limits },
        requests: { ...now?.requests, ...limits, ...requests },
      },
    };
  };
  return { containers: live.containers.map(resize), initContainers: (live.initContainers ?? []).map(resize) };
}
