import type { V1Container, V1Pod, V1PodSpec, V1ResourceQuota, V1StatefulSet } from '@kubernetes/client-node';
import { getControllerOf, mapConcurrently } from '@keelson/core';
import { getOrCreate } from '../facts/get-or-create.ts';
import { groupBy } from '../facts/group-by.ts';
import { whyPending } from '../facts/pending-pod.ts';
import { isFinished, isReady, isTerminating } from '../facts/pods.ts';
import { whyCrashing } from '../facts/stalls.ts';
import { readSurgeRecord } from '../facts/surge-record.ts';
import { type Admission, askAdmission, type Creator } from './admission.ts';
import { controllerKindOf } from './controllers.ts';
import type { Pacer } from './pacer.ts';
import type { ClusterFacts } from './read-cluster.ts';
import { quotaRefusal } from './rules/quota.ts';
import type { Move } from './simulation/scenario.ts';

type Successor = Omit<Move, 'pod'>;
type Facts = Pick<ClusterFacts, 'snapshot' | 'controllers' | 'quotas' | 'hasNodesAndPods'>;

const CONCURRENT_DRY_RUNS = 10;

/** Works out what a controller will create in place of a pod. */
export class Successors {
  readonly #facts: Facts;
  readonly #quotas: Map<string | undefined, V1ResourceQuota[]>;
  /** By StatefulSet. */
  readonly #unready = new Map<string | undefined, V1Pod[]>();
  /** By namespace. */
  readonly #leaving = new Map<string | undefined, V1Pod[]>();
  /** By controller. */
  readonly #admissions = new Map<string | undefined, Admission>();
  readonly #shared = new Map<string, Successor>();

  static async in(facts: Facts, pacer: Pacer): Promise<Successors> {
    const successors = new Successors(facts);
    await pacer.each(facts.snapshot.pods, (pod) => {
      if (!isFinished(pod) && (isTerminating(pod) || readSurgeRecord(pod)))
        getOrCreate(successors.#leaving, pod.metadata?.namespace, () => []).push(pod);
      else if (!isReady(pod) && !isTerminating(pod) && controllerKindOf(pod) === 'StatefulSet')
        getOrCreate(successors.#unready, getControllerOf(pod)?.uid, () => []).push(pod);
    });
    return successors;
  }

  private constructor(facts: Facts) {
    this.#facts = facts;
    this.#quotas = groupBy(facts.quotas ?? [], ({ metadata }) => metadata?.namespace);
  }

  /** Asks whether these pods' replacements would be admitted, once for each controller. Call it before `of`. */
  async askServer(client: Creator, pods: readonly V1Pod[], signal: AbortSignal): Promise<void> {
    const byController = new Map(pods.map((pod) => [getControllerOf(pod)?.uid, pod]));
    const ask = async ([uid, pod]: [string | undefined, V1Pod]): Promise<void> => {
      this.#admissions.set(uid, await askAdmission(client, pod, this.#facts.controllers.of(pod), signal));
    };
    await mapConcurrently([...byController], ask, { concurrency: CONCURRENT_DRY_RUNS, signal });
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
    const { controllers, hasNodesAndPods } = this.#facts;
    const controller = controllers.of(pod);
    const isUnread = kind && !controllers.wasRead(kind);
    if (kind && !isUnread && (!controller || controller.metadata?.deletionTimestamp)) return {};
    const template = controller?.spec?.template?.spec;
    if (template?.nodeName) return { isBound: true };
    const { nodeName: _nodeName, ...spec } = pod.spec ?? { containers: [] };
    if (template?.schedulingGates) spec.schedulingGates = template.schedulingGates;
    // A pod's generation moves when it is resized in place. Its replacement starts at the template's size.
    const isResized = (pod.metadata?.generation ?? 1) > 1;
    if (template && isResized) Object.assign(spec, sizedAs(template, spec));
    const replacement: V1Pod = { metadata: pod.metadata ?? {}, spec };
    const { denial, overQuota, unchecked } = this.#admissions.get(getControllerOf(pod)?.uid) ?? {};
    const doubts = [
      !hasNodesAndPods && 'nodes could not be listed',
      isUnread && `its ${kind} could not be listed`,
      'extendedResourceClaimStatus' in (pod.status ?? {}) &&
        'dynamic resource allocation serves its extended resources',
      isResized && spec.resources && 'its pod-level resources may have been resized in place',
    ];
    const quotas = this.#quotas.get(pod.metadata?.namespace) ?? [];
    const leaving = this.#leaving.get(pod.metadata?.namespace);
    return {
      replacement,
      denial,
      isDeniedByServer: denial !== undefined,
      unchecked,
      unknown: doubts.find((doubt) => typeof doubt === 'string'),
      refusals: {
        evict: quotaRefusal(replacement, quotas, 'evict', leaving),
        // The server also counts the pods that are about to go.
        surge: this.#facts.quotas ? quotaRefusal(replacement, quotas, 'surge', leaving) : overQuota,
      },
    };
  }

  #inStatefulSet(pod: V1Pod): Successor {
    const { metadata, spec, status } = (this.#facts.controllers.of(pod) ?? {}) as V1StatefulSet;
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
    if (!before) return { ...unknown, ordinal };
    const waits = `its StatefulSet starts it only after ${before.metadata?.name} is Ready`;
    const isStuck = before.spec?.nodeName && (whyCrashing(before) ?? whyPending(before));
    return { ordinal, ...(isStuck ? { denial: waits } : { unknown: waits }) };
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
