import type {
  V1Job,
  V1Pod,
  V1PodTemplateSpec,
  V1ReplicaSet,
  V1ReplicationController,
  V1StatefulSet,
} from '@kubernetes/client-node';
import { getControllerOf, groupOf, type KubeObject } from '@keelson/core';
import { getOrCreate } from '../facts/get-or-create.ts';
import type { WorkloadName } from '../options.ts';

/** The built-in controllers whose templates can be read. A list that is absent was not read. */
export interface ControllerLists {
  ReplicaSet?: readonly V1ReplicaSet[] | undefined;
  StatefulSet?: readonly V1StatefulSet[] | undefined;
  ReplicationController?: readonly V1ReplicationController[] | undefined;
  Job?: readonly V1Job[] | undefined;
}

export type ControllerKind = keyof ControllerLists;

export interface Controller extends KubeObject {
  spec?: { template?: V1PodTemplateSpec };
}

const GROUPS = new Map<string, string>([
  ['ReplicaSet', 'apps'],
  ['StatefulSet', 'apps'],
  ['ReplicationController', ''],
  ['Job', 'batch'],
]);

/** The kind of a pod's controller, if it is a built-in one. Other projects reuse these names. */
export function controllerKindOf(pod: V1Pod): ControllerKind | undefined {
  const owner = getControllerOf(pod);
  return owner && GROUPS.get(owner.kind) === groupOf(owner.apiVersion)
    ? (owner.kind as ControllerKind)
    : undefined;
}

/** Finds the controller and the workload of a pod. */
export class Controllers {
  readonly #lists: ControllerLists;
  readonly #byUid = new Map<string | undefined, Controller>();
  readonly #keys = new Map<string, string>();

  constructor(lists: ControllerLists) {
    this.#lists = lists;
    for (const list of Object.values(lists) as (Controller[] | undefined)[])
      for (const controller of list ?? []) this.#byUid.set(controller.metadata?.uid, controller);
  }

  wasRead(kind: ControllerKind): boolean {
    return this.#lists[kind] !== undefined;
  }

  of(pod: V1Pod): Controller | undefined {
    const owner = getControllerOf(pod);
    return owner && this.#byUid.get(owner.uid);
  }

  /**
   * Equal for the pods of one workload, and sorts by namespace and name. A ReplicaSet's pods belong to what controls
   * the ReplicaSet. A pod without a controller is its own workload.
   */
  workloadKeyOf(pod: V1Pod): string {
    const controller = getControllerOf(pod);
    const { namespace = '', name = '' } = pod.metadata ?? {};
    return getOrCreate(this.#keys, `${namespace}/${controller?.uid ?? name}`, () => {
      const replicaSet = controllerKindOf(pod) === 'ReplicaSet' ? this.of(pod) : undefined;
      const owner = (replicaSet && getControllerOf(replicaSet)) ?? controller;
      return JSON.stringify([namespace, owner?.name ?? name, owner?.kind ?? 'Pod']);
    });
  }
}

export function workloadNamed(key: string): WorkloadName {
  const [namespace, name, kind] = JSON.parse(key) as [string, string, string];
  return { kind, namespace, name };
}
