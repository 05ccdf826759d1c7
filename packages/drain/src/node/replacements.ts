import type { V1Pod } from '@kubernetes/client-node';
import {
  formatKey,
  getControllerOf,
  getIfExists,
  Pods,
  ReplicaSets,
  ReplicationControllers,
  type Resource,
  StatefulSets,
} from '@keelson/core';
import { isRecord, messageOf, withDeadline } from '@keelson/core/toolkit';
import type { DrainContext } from '../evict/context.ts';
import type { Replacement, WorkloadReplacements } from '../report.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { whyPending } from '../facts/pending-pod.ts';
import { compareText, createdAt, isReady, uidOf } from '../facts/pods.ts';
import { beforeSurge, readSurgeRecord } from '../facts/surge-record.ts';
import { type Controller, livePodsOf, podSelection, whyNotCreated } from '../facts/workloads.ts';
import type { Feature } from './feature.ts';
import { LiveWorkload } from '../workloads/live-workload.ts';

const CONTROLLERS: Resource<Controller>[] = [ReplicaSets, StatefulSets, ReplicationControllers];
const REPORT_TIMEOUT_MS = 5000;

/** A workload before the drain took its first pod. It is stored in the checkpoint. */
interface Baseline {
  kind: string;
  namespace: string;
  name: string;
  uid: string;
  readyPods: number;
  /** Its newest pods. Creation times are whole seconds, so the UIDs break ties. */
  newestAt: number;
  newest: string[];
}

/** Waits for the workloads that lost a pod to be available again, and reports on their replacements. */
export const replacements: Feature = {
  run(drain, { waitForReplacements, reportReplacements }) {
    if (!waitForReplacements && !reportReplacements) return undefined;
    const workloads = new DisturbedWorkloads(drain);
    return {
      async around(next) {
        workloads.resume();
        try {
          await next();
        } finally {
          if (reportReplacements) await workloads.report();
        }
      },
      async remove(turn, signal, next) {
        await workloads.add(turn.pod);
        await next(signal);
      },
      ...(waitForReplacements && { afterwards: (signal: AbortSignal) => workloads.untilAvailable(signal) }),
    };
  },
};

class DisturbedWorkloads {
  readonly #drain: DrainContext;
  /** All three by `describe`. */
  readonly #baselines = new Map<string, Baseline>();
  readonly #lookups = new Map<string, Promise<void>>();
  readonly #awaited = new Set<string>();

  constructor(drain: DrainContext) {
    this.#drain = drain;
  }

  resume(): void {
    const stored = this.#drain.checkpoint.section('replacements', () => [...this.#baselines.values()]);
    for (const baseline of Array.isArray(stored) ? stored.filter(isBaseline) : []) {
      this.#baselines.set(describe(baseline), baseline);
      this.#lookups.set(describe(baseline), Promise.resolve());
      this.#awaited.add(describe(baseline));
    }
  }

  /** Called before the pod is removed. */
  async add(pod: V1Pod): Promise<void> {
    const drain = this.#drain;
    const { apiVersion, kind = '', name = '', uid } = getControllerOf(beforeSurge(pod)) ?? {};
    if (!CONTROLLERS.some((known) => known.apiVersion === apiVersion && known.kind === kind)) return;
    const workload = { kind, namespace: pod.metadata?.namespace ?? '', name };
    await getOrCreate(this.#lookups, describe(workload), async () => {
      const live = await this.#read({ ...workload, uid }, drain.signal);
      if (!live) return;
      const newestAt = live.pods.reduce((latest, one) => Math.max(latest, createdAt(one)), 0);
      this.#baselines.set(describe(workload), {
        newestAt,
        newest: live.pods.filter((one) => createdAt(one) === newestAt).map(uidOf),
        ...this.#baselines.get(describe(workload)),
        ...workload,
        uid: live.controller.metadata?.uid ?? '',
        readyPods: Math.max(live.pods.filter(isReady).length, readSurgeRecord(pod)?.readyPods ?? 0),
      });
      this.#awaited.add(describe(workload));
      // Saved before the eviction. After a crash the pod would be gone, and nothing else would name its workload.
      await drain.checkpoint.flush();
    });
  }

  /** One at a time: they all start side by side anyway, and this keeps two watches open rather than hundreds. */
  async untilAvailable(signal: AbortSignal): Promise<void> {
    for (const key of this.#awaited) {
      const baseline = this.#baselines.get(key);
      if (baseline) await withDeadline({ signal }, (waiting) => this.#untilAvailable(baseline, waiting));
      this.#awaited.delete(key);
      // A pod of this workload that arrives late needs a baseline of its own.
      this.#lookups.delete(key);
    }
  }

  async report(): Promise<void> {
    const baselines = [...this.#baselines.values()].sort((a, b) => compareText(describe(a), describe(b)));
    try {
      const all = await withDeadline({ timeoutMs: REPORT_TIMEOUT_MS }, (signal) =>
        Promise.all(baselines.map((baseline) => this.#reportOn(baseline, signal))),
      );
      this.#drain.note({ replacements: all.flat() });
    } catch (error) {
      this.#drain.warn(`could not read the replacements: ${messageOf(error)}`);
    }
  }

  async #untilAvailable(baseline: Baseline, signal: AbortSignal): Promise<void> {
    const drain = this.#drain;
    const names = [...this.#awaited];
    const controller = await drain.retry(() => this.#controller(baseline, signal), signal);
    if (!controller) return;
    // The workload's watch may still show pods that have left this node.
    const staying = new Set(drain.pods().map(uidOf));
    await new LiveWorkload(drain, resourceOf(baseline), controller, signal).untilAvailable(
      {
        availablePods: baseline.readyPods,
        counts: (pod) => pod.spec?.nodeName !== drain.nodeName || staying.has(uidOf(pod)),
        onWait: (holdup) => drain.showWait({ for: 'replacements', names, ...holdup }),
      },
      signal,
    );
  }

  async #reportOn(baseline: Baseline, signal: AbortSignal): Promise<WorkloadReplacements[]> {
    const live = await this.#read(baseline, signal);
    if (!live) return [];
    const { kind, namespace, name, newestAt, newest } = baseline;
    const pods = live.pods
      .filter(
        (pod) => createdAt(pod) > newestAt || (createdAt(pod) === newestAt && !newest.includes(uidOf(pod))),
      )
      .map(toReplacement)
      .sort((a, b) => compareText(a.name, b.name));
    const missing = Math.max(0, (live.controller.spec?.replicas ?? 1) - live.pods.length);
    const message = missing > 0 && whyNotCreated(live.controller);
    return [{ kind, namespace, name, pods, missing, ...(message && { message }) }];
  }

  #read(
    workload: Workload,
    signal: AbortSignal,
  ): Promise<{ controller: Controller; pods: V1Pod[] } | undefined> {
    return this.#drain.request(async () => {
      const controller = await this.#controller(workload, signal);
      if (!controller) return undefined;
      const { items } = await this.#drain.client.list(Pods, { ...podSelection(controller), signal });
      return { controller, pods: livePodsOf(controller, items) };
    }, signal);
  }

  #controller(workload: Workload, signal: AbortSignal): Promise<Controller | undefined> {
    const { namespace, name, uid } = workload;
    return getIfExists(this.#drain.client, resourceOf(workload), { namespace, name, uid }, { signal });
  }
}

type Workload = Pick<Baseline, 'kind' | 'namespace' | 'name'> & { uid?: string | undefined };

function describe(workload: Workload): string {
  return `${workload.kind} ${formatKey(workload)}`;
}

function resourceOf({ kind }: Workload): Resource<Controller> {
  return CONTROLLERS.find((resource) => resource.kind === kind) ?? ReplicaSets;
}

function isBaseline(stored: unknown): stored is Baseline {
  if (!isRecord(stored)) return false;
  const { kind, namespace, name, uid, readyPods, newestAt, newest } = stored;
  return (
    CONTROLLERS.some((resource) => resource.kind === kind) &&
    [namespace, name, uid].every((value) => typeof value === 'string' && value !== '') &&
    [readyPods, newestAt].every(Number.isFinite) &&
    Array.isArray(newest)
  );
}

function toReplacement(pod: V1Pod): Replacement {
  const node = pod.spec?.nodeName;
  const message = whyPending(pod)?.message;
  const state = isReady(pod) ? 'ready' : node ? 'starting' : 'pending';
  return { name: pod.metadata?.name ?? '', state, ...(node && { node }), ...(message && { message }) };
}
