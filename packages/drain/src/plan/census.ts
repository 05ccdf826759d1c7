import type { V1Pod } from '@kubernetes/client-node';
import { getOrCreate } from '../facts/get-or-create.ts';
import { mayBeEmptied } from '../facts/nodes.ts';
import { isReady, isTerminating } from '../facts/pods.ts';
import type { WorkloadName } from '../options.ts';
import { type Controllers, workloadNamed } from '../placement/controllers.ts';
import type { Pacer } from '../placement/pacer.ts';
import type { ClusterFacts } from '../placement/read-cluster.ts';
import type { Course } from './plan-waves.ts';

/** One workload, before anything moves. */
export interface Workload {
  /** It sorts by namespace and name. */
  readonly key: string;
  readonly name: WorkloadName;
  /** Its Ready pods, without those on other nodes that are being emptied or removed. */
  readyPods: number;
  /** The node of each of those that is on a node of the plan. */
  readonly exposedOn: string[];
  /** One of those is on another node. */
  hasSurvivor: boolean;
}

/** Where each workload's Ready pods are. */
export class Census {
  readonly #controllers: Controllers;
  readonly #workloads = new Map<string, Workload>();

  static async take(
    { snapshot, controllers }: ClusterFacts,
    { waveOf }: Course,
    pacer: Pacer,
  ): Promise<Census> {
    const census = new Census(controllers);
    const doomed = new Set(snapshot.nodes.filter(mayBeEmptied).map(({ metadata }) => metadata?.name));
    await pacer.each(snapshot.pods, (pod) => {
      const node = pod.spec?.nodeName ?? '';
      if (!isReady(pod) || isTerminating(pod) || (doomed.has(node) && !waveOf.has(node))) return;
      const workload = census.of(pod);
      workload.readyPods++;
      if (waveOf.has(node)) workload.exposedOn.push(node);
      else workload.hasSurvivor = true;
    });
    return census;
  }

  private constructor(controllers: Controllers) {
    this.#controllers = controllers;
  }

  of(pod: V1Pod): Workload {
    return this.withKey(this.#controllers.workloadKeyOf(pod));
  }

  withKey(key: string): Workload {
    const create = (): Workload => ({
      key,
      name: workloadNamed(key),
      readyPods: 0,
      exposedOn: [],
      hasSurvivor: false,
    });
    return getOrCreate(this.#workloads, key, create);
  }
}
