import type { V1Node } from '@kubernetes/client-node';
import { Nodes } from '@keelson/core';
import { messageOf, retryThroughOutage, withDeadline } from '@keelson/core/toolkit';
import { type Edit, edit, mergeEdits } from '../live/edit.ts';
import { settlingSignal } from '../live/settling.ts';
import { CORDONED } from '../facts/marks.ts';
import { isOurCordon } from '../facts/nodes.ts';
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
} from '../facts/run-marks.ts';
import { cordonEdit } from '../node/cordon.ts';
import type { DrainClient } from '../options.ts';
import { restoreNode } from '../node/uncordon.ts';
import { type DrainNodesOptions, recoveryTimeoutOf } from './options.ts';
import { isHeldByOther } from './standing.ts';

// However short `recoveryTimeoutMs` is, a write outlasts a restart of the API server.
const MIN_WRITE_MS = 30_000;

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
    return this.#edit(name, signal, (live) => this.#untaintEdit(live));
  }

  /** Cordons the node and stores `progress` in one write. It leaves alone a node that someone else has cordoned. */
  cordon(name: string, progress: Progress | undefined, signal: AbortSignal): Promise<V1Node | undefined> {
    const runId = this.#runId;
    return this.#edit(name, signal, (live) => {
      if (isHeldByOther(live, this.#options)) return undefined;
      const cordon = cordonEdit(live);
      const owner = cordon && runId !== undefined ? annotate({ [CORDONED]: cordonMarkOf(runId) }) : undefined;
      return mergeEdits([cordon, owner, this.#untaintEdit(live), this.#progressEdit(live, progress)]);
    });
  }

  /** `progress` may depend on the live node, and may throw to refuse it. A run without a name only reads. */
  store(
    name: string,
    progress: (live: V1Node) => Progress | undefined,
    signal: AbortSignal,
  ): Promise<V1Node | undefined> {
    return this.#edit(name, signal, (live) => this.#progressEdit(live, progress(live)));
  }

  /** Undoes the drain and stores `progress` in one write. Only a named run lifts its cordon, and it lifts no other. */
  uncordon(name: string, progress: Progress | undefined, signal: AbortSignal): Promise<V1Node | undefined> {
    const amend = (live: V1Node, undo: Edit | undefined): Edit | undefined => {
      const isRivals = isOurCordon(live) && cordoningRun(live) !== this.#runId;
      const hasRivalsTaint = (taintingRun(live) ?? this.#runId) !== this.#runId;
      const keepTaints = hasRivalsTaint ? { spec: { taints: live.spec?.taints } } : undefined;
      return mergeEdits([...(isRivals ? [] : [undo, keepTaints]), this.#progressEdit(live, progress)]);
    };
    return this.#persist(
      name,
      signal,
      async (write) => (await restoreNode(this.#client, name, { signal: write, amend })).node,
    );
  }

  #untaintEdit(live: V1Node): Edit | undefined {
    const isTainted = this.#runId !== undefined && taintingRun(live) === this.#runId;
    return isTainted ? { spec: { taints: otherTaints(live) } } : undefined;
  }

  #progressEdit(live: V1Node, progress: Progress | undefined): Edit | undefined {
    const id = this.#runId;
    if (id === undefined || progress === undefined) return undefined;
    // The record belongs to the run that holds the cordon.
    const mayRecord = (cordoningRun(live) ?? id) === id;
    if (progress === 'finished')
      return annotate({ [FINISHED_RUNS]: finishedRunsWith(live, id), ...(mayRecord && { [RUN]: null }) });
    const record = { id, since: new Date().toISOString(), ...progress };
    return mayRecord ? annotate({ [RUN]: JSON.stringify(record) }) : undefined;
  }

  #edit(
    target: V1Node | string,
    signal: AbortSignal,
    decide: (live: V1Node) => Edit | undefined,
  ): Promise<V1Node | undefined> {
    const known = typeof target === 'string' ? { metadata: { name: target } } : target;
    return this.#persist(known.metadata?.name ?? '', signal, (write) =>
      edit(this.#client, Nodes, known, decide, { signal: write, trustUnchanged: false }),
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

function annotate(annotations: Record<string, string | null>): Edit {
  return { metadata: { annotations } };
}
