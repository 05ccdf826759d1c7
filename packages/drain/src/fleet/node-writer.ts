import type { V1Node } from '@kubernetes/client-node';
import { getIfExists, Nodes } from '@keelson/core';
import { messageOf, retryThroughOutage, withDeadline } from '@keelson/core/toolkit';
import { type Edit, edit } from '../engine/edit.ts';
import { settlingSignal } from '../engine/settling.ts';
import { CORDONED, STARTED_AT } from '../facts/marks.ts';
import { restoreNode } from '../uncordon-node.ts';
import type { DrainClient } from '../options.ts';
import { type DrainNodesOptions, recoveryTimeoutOf } from './options.ts';
import {
  cordoningRun,
  cordonMarkOf,
  FINISHED_RUNS,
  finishedRunsWith,
  otherTaints,
  PENDING_TAINT,
  RUN,
  type RunRecord,
  taintingRun,
} from './run-marks.ts';
import { isHeldByOther } from './standing.ts';

// However short `recoveryTimeoutMs` is, a write outlasts a restart of the API server.
const MIN_WRITE_MS = 30_000;

type Annotations = Record<string, string | null>;
/** What to store about a node: how far the run is, or that it has finished. */
export type Progress = Omit<RunRecord, 'id' | 'since'> | 'finished';

/** Every write of a fleet to a node. Each resolves to the stored node, or to nothing if it is gone. */
export class NodeWriter {
  readonly #client: DrainClient;
  readonly #options: DrainNodesOptions;
  readonly #runId: string | undefined;

  constructor(client: DrainClient, options: DrainNodesOptions) {
    this.#client = client;
    this.#options = options;
    this.#runId = options.runId;
  }

  /** Tells the scheduler to prefer the nodes that are finished. */
  taint(node: V1Node, signal: AbortSignal): Promise<V1Node | undefined> {
    const taint = { key: PENDING_TAINT, value: this.#runId, effect: 'PreferNoSchedule' };
    return this.#edit(node, signal, (live) =>
      taintingRun(live) === this.#runId ? undefined : { spec: { taints: [...otherTaints(live), taint] } },
    );
  }

  untaint(name: string, signal: AbortSignal): Promise<V1Node | undefined> {
    return this.#edit(name, signal, (live) =>
      taintingRun(live) === this.#runId ? { spec: { taints: otherTaints(live) } } : undefined,
    );
  }

  /** Cordons the node and stores `progress` in one write. It leaves alone a node that someone else has cordoned. */
  cordon(name: string, progress: Progress | undefined, signal: AbortSignal): Promise<V1Node | undefined> {
    const runId = this.#runId;
    return this.#edit(name, signal, (live) => {
      if (isHeldByOther(live, this.#options)) return undefined;
      const annotations = this.#annotationsFor(live, progress);
      const spec = runId !== undefined && taintingRun(live) === runId ? { taints: otherTaints(live) } : {};
      if (live.spec?.unschedulable)
        return Object.keys(annotations).length > 0 ? { metadata: { annotations }, spec } : undefined;
      const mark = { [CORDONED]: runId === undefined ? 'true' : cordonMarkOf(runId), [STARTED_AT]: null };
      return {
        metadata: { annotations: { ...annotations, ...mark } },
        spec: { ...spec, unschedulable: true },
      };
    });
  }

  /** `progress` may depend on the live node, and may throw to refuse it. A run without a name only reads. */
  store(
    name: string,
    progress: (live: V1Node) => Progress,
    signal: AbortSignal,
  ): Promise<V1Node | undefined> {
    return this.#edit(name, signal, (live) => {
      const annotations = this.#annotationsFor(live, progress(live));
      return Object.keys(annotations).length > 0 ? { metadata: { annotations } } : undefined;
    });
  }

  /** Undoes the drain and stores `progress`. The cordon of a named run is lifted only by that run. */
  async uncordon(
    name: string,
    progress: Progress | undefined,
    signal: AbortSignal,
  ): Promise<V1Node | undefined> {
    const node = await this.#persist(name, signal, async (write) => {
      const live = await getIfExists(this.#client, Nodes, { name }, { signal: write });
      if (!live || (live.spec?.unschedulable && cordoningRun(live) !== this.#runId)) return live;
      return (await restoreNode(this.#client, name, { signal: write })).node;
    });
    if (this.#runId === undefined) return node;
    if (progress) return this.store(name, () => progress, signal);
    return this.#edit(name, signal, () => ({ metadata: { annotations: { [RUN]: null } } }));
  }

  #annotationsFor(live: V1Node, progress: Progress | undefined): Annotations {
    const id = this.#runId;
    if (id === undefined || progress === undefined) return {};
    // The record belongs to the run that holds the cordon.
    const mayRecord = (cordoningRun(live) ?? id) === id;
    if (progress === 'finished')
      return { [FINISHED_RUNS]: finishedRunsWith(live, id), ...(mayRecord && { [RUN]: null }) };
    return mayRecord ? { [RUN]: JSON.stringify({ id, since: new Date().toISOString(), ...progress }) } : {};
  }

  #edit(
    target: V1Node | string,
    signal: AbortSignal,
    decide: (live: V1Node) => Edit | undefined,
  ): Promise<V1Node | undefined> {
    const known = typeof target === 'string' ? { metadata: { name: target } } : target;
    return this.#persist(known.metadata?.name ?? '', signal, (write) =>
      edit(this.#client, Nodes, known, decide, { signal: write }),
    );
  }

  /** A write that an abort cut off could land after the clean-up, so it gets a moment to finish. */
  #persist<T>(name: string, signal: AbortSignal, write: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const timeoutMs = Math.max(recoveryTimeoutOf(this.#options), MIN_WRITE_MS);
    let cause: unknown;
    const onTimeout = (): never => {
      const hint = cause === undefined ? 'Check the API server.' : `Last error: ${messageOf(cause)}`;
      throw new Error(`Could not update node ${name} in ${timeoutMs} ms. ${hint}`, { cause });
    };
    return withDeadline({ signal, timeoutMs, onTimeout }, (deadline) =>
      retryThroughOutage(() => write(settlingSignal(deadline)), {
        signal: deadline,
        onRetry: ({ error }) => void (cause = error),
      }),
    );
  }
}
