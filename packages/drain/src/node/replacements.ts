import type { V1Pod } from '@kubernetes/client-node';
import { isRecord, messageOf, withDeadline } from '@keelson/core/toolkit';
import type { Drain } from '../evict/drain.ts';
import { getOrCreate } from '../facts/get-or-create.ts';
import { whyPending } from '../facts/pending-pod.ts';
import { compareText, createdAt, isReady, uidOf } from '../facts/pods.ts';
import { beforeSurge, readSurgeRecord } from '../facts/surge-record.ts';
import { whyNotCreated } from '../facts/workloads.ts';
import type { Replacement, WorkloadReplacements } from '../report.ts';
import { describeWorkload, ownerOf, resourceOf, type Workload } from '../workloads/workload.ts';
import type { Shortfall } from '../workloads/workloads.ts';

const REPORT_TIMEOUT_MS = 5000;

/** A pod's controller before the drain took its first pod. It is stored in the checkpoint. */
interface Before {
  kind: string;
  namespace: string;
  name: string;
  uid: string;
  readyPods: number;
  /** Its newest pods. Creation times are whole seconds, so the UIDs break ties. */
  newestAt: number;
  newest: string[];
}

/** `waitForReplacements` and `reportReplacements`: the controllers that lost a pod to this drain. */
export class Replacements {
  readonly #drain: Drain;
  /** All three by `describeWorkload`. */
  readonly #before = new Map<string, Before>();
  readonly #lookups = new Map<string, Promise<void>>();
  readonly #awaited = new Map<string, Before>();

  constructor(drain: Drain) {
    this.#drain = drain;
  }

  get #isWanted(): boolean {
    return Boolean(this.#drain.options.waitForReplacements || this.#drain.options.reportReplacements);
  }

  /** Takes over what earlier steps noted. */
  resume(): void {
    if (!this.#isWanted) return;
    const stored = this.#drain.checkpoint.section('replacements', () => [...this.#before.values()]);
    for (const before of Array.isArray(stored) ? stored.filter(isBefore) : []) {
      this.#add(before);
      this.#lookups.set(describeWorkload(before), Promise.resolve());
    }
  }

  /** Called before the pod is removed. */
  async noteBefore(pod: V1Pod): Promise<void> {
    const drain = this.#drain;
    const owner = this.#isWanted ? ownerOf(beforeSurge(pod)) : undefined;
    if (!owner || !resourceOf(owner)) return;
    const { kind, namespace, name } = owner;
    await getOrCreate(this.#lookups, describeWorkload(owner), async () => {
      const { controller, pods, ready } = await drain.workloads.read(owner, drain.caller(drain.signal));
      if (!controller) return;
      const newestAt = pods.reduce((latest, one) => Math.max(latest, createdAt(one)), 0);
      this.#add({
        newestAt,
        newest: pods.filter((one) => createdAt(one) === newestAt).map(uidOf),
        ...this.#before.get(describeWorkload(owner)),
        kind,
        namespace,
        name,
        uid: controller.metadata?.uid ?? '',
        readyPods: Math.max(ready, readSurgeRecord(pod)?.readyPods ?? 0),
      });
      // Saved before the eviction. After a crash the pod would be gone, and nothing else would name its workload.
      await drain.checkpoint.flush();
    });
  }

  async untilBack(signal: AbortSignal): Promise<void> {
    const drain = this.#drain;
    const baselines = [...this.#awaited.values()].map((one) => ({
      ...toWorkload(one),
      ready: one.readyPods,
    }));
    const onWait = (shortfalls: Shortfall[]): void => {
      const { unsettled, pendingPod } = shortfalls.find((one) => one.unsettled.message) ?? {};
      const names = shortfalls.map(({ baseline }) => describeWorkload(baseline));
      const message = unsettled?.message;
      drain.journal.showWait({
        for: 'replacements',
        names,
        ...(message && { message }),
        ...(pendingPod && { pendingPod }),
      });
    };
    await drain.workloads.untilBack(baselines, onWait, drain.caller(signal));
    // A pod of these workloads that arrives late needs a count of its own.
    this.#awaited.clear();
    this.#lookups.clear();
  }

  async report(): Promise<WorkloadReplacements[] | undefined> {
    const all = [...this.#before].sort(([a], [b]) => compareText(a, b));
    try {
      return await withDeadline({ timeoutMs: REPORT_TIMEOUT_MS }, async (signal) =>
        (await Promise.all(all.map(([, before]) => this.#reportOn(before, signal)))).flat(),
      );
    } catch (error) {
      this.#drain.journal.warn(`could not read the replacements: ${messageOf(error)}`);
      return undefined;
    }
  }

  #add(before: Before): void {
    this.#before.set(describeWorkload(before), before);
    this.#awaited.set(describeWorkload(before), before);
  }

  async #reportOn(before: Before, signal: AbortSignal): Promise<WorkloadReplacements[]> {
    const live = await this.#drain.workloads.read(toWorkload(before), this.#drain.caller(signal));
    if (!live.controller) return [];
    const { kind, namespace, name, newestAt, newest } = before;
    const pods = live.pods
      .filter(
        (pod) => createdAt(pod) > newestAt || (createdAt(pod) === newestAt && !newest.includes(uidOf(pod))),
      )
      .map(toReplacement)
      .sort((a, b) => compareText(a.name, b.name));
    const missing = Math.max(0, live.replicas - live.pods.length);
    const message = missing > 0 && whyNotCreated(live.controller);
    return [{ kind, namespace, name, pods, missing, ...(message && { message }) }];
  }
}

function toWorkload({ kind, namespace, name, uid }: Before): Workload {
  return { apiVersion: kind === 'ReplicationController' ? 'v1' : 'apps/v1', kind, namespace, name, uid };
}

function isBefore(stored: unknown): stored is Before {
  if (!isRecord(stored)) return false;
  const { kind, namespace, name, uid, readyPods, newestAt, newest } = stored;
  return (
    ['ReplicaSet', 'StatefulSet', 'ReplicationController'].includes(kind as string) &&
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
