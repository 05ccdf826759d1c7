import type { V1Node } from '@kubernetes/client-node';
import { keyOf, Nodes } from '@keelson/core';
import { messageOf, retryThroughOutage, withDeadline } from '@keelson/core/toolkit';
import { type Edit, edit, mergeEdits, removeAnnotations } from '../live/edit.ts';
import { settlingSignal } from '../live/settling.ts';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { CORDONED } from '../facts/marks.ts';
import { isOurCordon } from '../facts/nodes.ts';
import {
  cordoningRun,
  cordonMarkOf,
  FINISHED_RUNS,
  finishedRunsWith,
  guardAnnotations,
  type NodeProgress,
  otherTaints,
  PENDING_TAINT,
  RUN,
  runAnnotations,
  taintingRun,
} from '../facts/run-marks.ts';
import { cordonEdit } from '../node/cordon.ts';
import type { DrainClient } from '../options.ts';
import { restoreNode } from '../node/uncordon.ts';
import { writeTimeoutOf } from './options.ts';
import type { RunLease } from './run-lease.ts';
import { isHeldByOther, type Run } from './standing.ts';

export type Progress = Omit<NodeProgress, 'id' | 'since'>;

/** What to store about a node: how far the run is, that it has finished, or nothing. */
type Mark = Progress | 'finished' | undefined;
type Written = Promise<V1Node | undefined>;

/**
 * Every write of a run to a node. Each takes the node as it was last seen, and resolves to the stored node, or to
 * nothing if it is gone or another has its name.
 */
export class NodeWriter {
  readonly #client: DrainClient;
  readonly #run: Run;
  readonly #id: string;
  readonly #lease: RunLease;

  constructor(client: DrainClient, run: Run, lease: RunLease) {
    this.#client = client;
    this.#run = run;
    this.#id = run.record.id;
    this.#lease = lease;
  }

  /** Tells the scheduler to prefer the nodes that are finished. */
  taint(node: V1Node, signal: AbortSignal): Written {
    const taint = { key: PENDING_TAINT, value: this.#id, effect: 'PreferNoSchedule' };
    return this.#edit(node, signal, (live) =>
      taintingRun(live) === this.#id ? undefined : { spec: { taints: [...otherTaints(live), taint] } },
    );
  }

  untaint(node: V1Node, signal: AbortSignal): Written {
    return this.#edit(node, signal, (live) => this.#untaintEdit(live));
  }

  /** Cordons the node and stores `progress` in one write. It leaves alone a node that someone else has taken. */
  cordon(node: V1Node, progress: Progress | undefined, signal: AbortSignal): Written {
    const { keepCordoned, onDrained, runId } = this.#run.options;
    const needsNode = !keepCordoned || onDrained !== undefined;
    // Without a name or a hook, a run that leaves its nodes cordoned is a plain drain of each.
    const owner =
      needsNode || runId !== undefined ? annotate({ [CORDONED]: cordonMarkOf(this.#id) }) : undefined;
    return this.#edit(node, signal, (live) => {
      if (isHeldByOther(live, this.#run) || isBeingRemoved(live)) return undefined;
      const cordon = cordonEdit(live);
      const guards = progress && needsNode ? annotate(guardAnnotations(live)) : undefined;
      return mergeEdits([
        cordon,
        cordon && owner,
        guards,
        this.#untaintEdit(live),
        this.#markEdit(live, progress),
      ]);
    });
  }

  /** `mark` may depend on the live node, and may throw to refuse it. */
  store(node: V1Node, mark: (live: V1Node) => Mark, signal: AbortSignal): Written {
    return this.#edit(node, signal, (live) => this.#markEdit(live, mark(live)));
  }

  /** Undoes the drain and stores `progress` in one write. It lifts no cordon but the run's own. */
  uncordon(node: V1Node, progress: Progress | undefined, signal: AbortSignal): Written {
    const amend = (live: V1Node, undo: Edit | undefined): Edit | undefined => {
      const isDrains = isOurCordon(live) && isHeldByOther(live, this.#run);
      const hasRivalsTaint = (taintingRun(live) ?? this.#id) !== this.#id;
      const keepTaints = hasRivalsTaint ? { spec: { taints: live.spec?.taints } } : undefined;
      return mergeEdits([...(isDrains ? [] : [undo, keepTaints]), this.#markEdit(live, progress)]);
    };
    const options = { uid: node.metadata?.uid, runId: this.#id, amend };
    const restore = async (write: AbortSignal): Written =>
      (await restoreNode(this.#client, keyOf(node).name, { ...options, signal: write })).node;
    return this.#persist(node, signal, restore);
  }

  #untaintEdit(live: V1Node): Edit | undefined {
    return taintingRun(live) === this.#id ? { spec: { taints: otherTaints(live) } } : undefined;
  }

  #markEdit(live: V1Node, mark: Mark): Edit | undefined {
    const id = this.#id;
    const owner = cordoningRun(live);
    // The progress on a node belongs to the run that holds its cordon.
    const isOurs = (owner ?? id) === id;
    if (mark !== 'finished') {
      const progress = { ...mark, id, since: new Date().toISOString() };
      return mark && isOurs ? annotate({ [RUN]: JSON.stringify(progress) }) : undefined;
    }
    const unmark = isOurs ? removeAnnotations(live, ...runAnnotations(live)) : undefined;
    if (this.#run.options.runId !== undefined)
      return mergeEdits([unmark, annotate({ [FINISHED_RUNS]: finishedRunsWith(live, id) })]);
    // Nobody could name this run, so a cordon that it leaves becomes that of a plain drain.
    return mergeEdits([unmark, owner === id ? annotate({ [CORDONED]: 'true' }) : undefined]);
  }

  #edit(node: V1Node, signal: AbortSignal, decide: (live: V1Node) => Edit | undefined): Written {
    return this.#persist(node, signal, (write) =>
      edit(this.#client, Nodes, node, decide, { signal: write, trustUnchanged: false }),
    );
  }

  /** A write that an abort cut off could land after the clean-up, so it gets a moment to finish. */
  #persist(node: V1Node, signal: AbortSignal, write: (signal: AbortSignal) => Written): Written {
    const timeoutMs = writeTimeoutOf(this.#run.options);
    let cause: unknown;
    const onTimeout = (): never => {
      const hint = cause === undefined ? 'Check the API server.' : `Last error: ${messageOf(cause)}`;
      throw new Error(`Could not update node ${keyOf(node).name} in ${timeoutMs} ms. ${hint}`, { cause });
    };
    return withDeadline({ signal, timeoutMs, onTimeout }, (deadline) =>
      retryThroughOutage(() => this.#lease.confirm(deadline).then(() => write(settlingSignal(deadline))), {
        signal: deadline,
        onRetry: ({ error }) => void (cause = error),
      }),
    );
  }
}

function annotate(annotations: Record<string, string | null>): Edit {
  return { metadata: { annotations } };
}
