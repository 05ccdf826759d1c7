import type { V1Pod } from '@kubernetes/client-node';
import {
  type Abortable,
  formatKey,
  keyOf,
  type KubeClient,
  type Logger,
  type ObjectKey,
  Pods,
} from '@keelson/core';
import { checkCount, messageOf, safeLogger } from '@keelson/core/toolkit';
import type { Manager, ObjectEvent, ReconcileResult, Registry } from '@keelson/runtime';
import { type Hvpa, Hvpas } from './api/hvpa.ts';
import { podSelectorOf, readTarget, type Target } from './api/target.ts';
import { VerticalPodAutoscalers } from './api/vpa.ts';
import { chooseHpaKind, hpaKindFor, type HpaKind, reconcileChildren } from './children/children.ts';
import { decideScaling } from './decision/decide-scaling.ts';
import { unlessFirstOutcome, unlessOwnChild } from './echoes.ts';
import { HvpaMetrics } from './metrics.ts';
import { oomKillPredicate } from './oom/oom-kill-predicate.ts';
import { overrideIfOutOfMemory } from './oom/out-of-memory.ts';
import { Suspects } from './oom/suspects.ts';
import { trimPod } from './oom/trim-pod.ts';
import type { Pass } from './pass.ts';
import { cachedReads, LIVE_READS, type Reads } from './reads/reads.ts';
import { Scaler } from './scaler.ts';
import { findUnrecordedScaling } from './scaling-record.ts';
import { untilWindowChanges } from './spec/maintenance-window.ts';
import { summarize } from './spec/problems.ts';
import { windowOf } from './spec/settings.ts';
import { validateHvpa } from './spec/validate-hvpa.ts';
import { editStatus, withError, withOutcome, withoutError } from './status.ts';

/** How an `HvpaReconciler` reaches the cluster, and what it reports. */
export interface HvpaReconcilerOptions {
  /** A live client, not a cache. */
  client: Pick<
    KubeClient,
    'get' | 'list' | 'create' | 'update' | 'updateStatus' | 'patch' | 'delete' | 'resourceFor'
  >;
  /** Adds series for each Hvpa to the two totals. Default false. */
  enableDetailedMetrics?: boolean | undefined;
  /** Whether HPAs are `autoscaling/v2` or `v2beta1`. Default: v2 if the server serves it. */
  isAutoscalingV2Enabled?: boolean | undefined;
  /** How many Hvpas a manager reconciles at once. Default 16. */
  concurrency?: number | undefined;
}

/** The options of a single call. Under a manager, the manager supplies both. */
export interface HvpaCallOptions extends Abortable {
  logger?: Logger | undefined;
}

// Targets are not watched, and stabilization windows end without any event.
const RESYNC_MS = 60_000;

/**
 * Creates the HPA and VPA of each Hvpa, and scales its target by their recommendations.
 *
 * @example
 * const manager = new Manager({ client });
 * await new HvpaReconciler({ client }).setupWithManager(manager);
 * await manager.run({ signal });
 */
export class HvpaReconciler {
  readonly #options: HvpaReconcilerOptions;
  readonly #metrics: HvpaMetrics;
  readonly #scaler = new Scaler(() => this.#metrics.countScaling());
  readonly #suspects = new Suspects();
  #reads: Reads = LIVE_READS;
  #hpaKind: HpaKind | undefined;

  constructor(options: HvpaReconcilerOptions) {
    if (typeof options?.client?.updateStatus !== 'function') {
      throw new TypeError('An HvpaReconciler needs a client: pass { client: createClient(kubeConfig) }.');
    }
    checkCount('concurrency', options.concurrency);
    this.#options = { ...options };
    if (options.isAutoscalingV2Enabled !== undefined)
      this.#hpaKind = hpaKindFor(options.isAutoscalingV2Enabled);
    this.#metrics = new HvpaMetrics(options.enableDetailedMetrics ?? false);
  }

  /**
   * Adds the controller `hvpa` to the manager, and its metrics to the manager's registry. Call it once. With
   * `isAutoscalingV2Enabled` it has done so by the time it returns, as an operator's `setup` needs.
   */
  async setupWithManager(manager: Manager, { signal }: Abortable = {}): Promise<void> {
    const children = [
      (this.#hpaKind ?? (await this.#chooseHpaKind(signal))).resource,
      VerticalPodAutoscalers,
    ];
    if (this.#reads !== LIVE_READS)
      throw new Error('setupWithManager was already called. Create a new HvpaReconciler for each manager.');
    // Not the shared one: other controllers may need whole pods.
    const pods = manager.informerFor(Pods, { transform: trimPod, shared: false });
    manager.addController({
      name: 'hvpa',
      for: Hvpas,
      predicate: unlessFirstOutcome,
      owns: children.map((resource) => ({ resource, predicate: unlessOwnChild(resource.kind) })),
      watches: [
        { informer: pods, predicate: mayBeOutOfMemory, map: (pod: V1Pod) => this.#suspects.report(pod) },
      ],
      concurrency: this.#options.concurrency ?? 16,
      reconcile: (key, context) => this.reconcile(key, context),
    });
    this.#reads = cachedReads(manager, children, pods);
    if (!this.#metrics.isIn(manager.registry)) this.addMetrics(manager.registry);
  }

  /** Registers the `hvpa_*` series. Throws if the registry already has them. */
  addMetrics(registry: Registry): void {
    if (this.#metrics.isIn(registry)) throw new Error('This registry already has the Hvpa metrics.');
    this.#metrics.register(registry);
  }

  /**
   * Reconciles one Hvpa. It writes nothing if nothing has to change. An invalid Hvpa resolves, with the reason in
   * `status.lastError`; any other failure rejects, and is safe to retry. Without a manager it
   * reads everything live and sees no OOM kills. Never reconcile the same Hvpa twice at once.
   */
  async reconcile(key: ObjectKey, { signal, logger }: HvpaCallOptions = {}): Promise<ReconcileResult> {
    const pass = { client: this.#options.client, signal, logger: safeLogger(logger) };
    return this.#reconcile(key, await this.#reads.hvpa(key, pass), this.#reads === LIVE_READS, pass);
  }

  /**
   * Refreshes the pod selector by which OOM kills are traced to this Hvpa, or drops it if the Hvpa was not `found`.
   * If the target cannot be read, the old selector stays. `reconcile` does all this by itself.
   */
  async manageCache(
    hvpa: Hvpa | undefined,
    key: ObjectKey,
    found: boolean,
    { signal, logger }: HvpaCallOptions = {},
  ): Promise<void> {
    if (!found || !hvpa) return this.#suspects.forget(key);
    try {
      this.#trackPods(key, hvpa, (await readTarget(this.#options.client, hvpa, signal)).object);
    } catch (error) {
      signal?.throwIfAborted();
      safeLogger(logger)?.warn(
        { key: formatKey(key), error: messageOf(error) },
        'Could not read the pod selector',
      );
    }
  }

  async #reconcile(
    key: ObjectKey,
    found: Hvpa | undefined,
    isLive: boolean,
    pass: Pass,
  ): Promise<ReconcileResult> {
    if (!found || found.metadata?.deletionTimestamp) return this.#stopTracking(key);
    const problems = validateHvpa(found);
    if (problems.length > 0) return this.#reject(found, summarize(problems), pass);
    let hvpa = await editStatus(found, (status) => withoutError(status, 'Validate'), pass);

    const target = await readTarget(pass.client, hvpa, pass.signal);
    this.#trackPods(key, hvpa, target.object);
    const suspects = this.#suspects.podsOf(key);
    const unrecorded = findUnrecordedScaling(hvpa, target.object);
    // Both depend on the latest scaling, which a cached Hvpa may not show yet.
    if ((suspects.length > 0 || unrecorded) && !isLive)
      return this.#reconcile(key, await LIVE_READS.hvpa(key, pass), true, pass);
    if (unrecorded) hvpa = await this.#scaler.record(hvpa, unrecorded, pass);
    hvpa = await overrideIfOutOfMemory(hvpa, target.object, suspects, pass);
    this.#suspects.dismiss(key, suspects);

    const advice = await reconcileChildren(hvpa, await this.#chooseHpaKind(pass.signal), this.#reads, pass);
    const input = { hvpa, target: target.object, ...advice, now: new Date() };
    const decision = decideScaling(input);
    if (decision.hpaScaled || decision.vpaScaled) {
      // Scaling on a stale Hvpa could skip the stabilization window, or use the override twice.
      const live = isLive ? found : await LIVE_READS.hvpa(key, pass);
      const isStale = live?.metadata?.resourceVersion !== found.metadata?.resourceVersion;
      if (isStale) return this.#reconcile(key, live, true, pass);
      hvpa = await this.#scaler.scale(input, target.resource, decision, pass);
    }

    const podSelector = this.#suspects.selectorOf(key);
    hvpa = await editStatus(hvpa, (status) => withOutcome(status, found.spec, decision, podSelector), pass);
    this.#metrics.observePass(hvpa, decision);
    return { requeueAfterMs: Math.min(RESYNC_MS, untilWindowChanges(windowOf(found.spec), Date.now())) };
  }

  async #reject(hvpa: Hvpa, problems: string, pass: Pass): Promise<ReconcileResult> {
    pass.logger?.warn({ problems }, 'The Hvpa is invalid');
    await editStatus(hvpa, (status) => withError(status, 'Validate', problems, new Date()), pass);
    return this.#stopTracking(keyOf(hvpa));
  }

  /** Nothing more is done for this Hvpa until it changes. */
  #stopTracking(key: ObjectKey): ReconcileResult {
    this.#suspects.forget(key);
    this.#metrics.forget(key);
    return {};
  }

  #trackPods(key: ObjectKey, hvpa: Hvpa, target: Target): void {
    const selector = podSelectorOf(hvpa.spec.targetRef.kind, target);
    if (selector)
      this.#suspects.track(key, selector, () => this.#reads.suspects(key.namespace ?? '', selector));
    else this.#suspects.forget(key);
  }

  async #chooseHpaKind(signal: AbortSignal | undefined): Promise<HpaKind> {
    return (this.#hpaKind ??= await chooseHpaKind(this.#options.client, signal));
  }
}

function mayBeOutOfMemory(event: ObjectEvent<V1Pod>): boolean {
  return event.type !== 'modified' || oomKillPredicate.update(event.previous, event.object);
}
