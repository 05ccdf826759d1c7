import type { V1Node } from '@kubernetes/client-node';
import { messageOf, withDeadline } from '@keelson/core/toolkit';
import { isBeingRemoved } from '../facts/autoscalers.ts';
import { readiness } from '../facts/nodes.ts';
import type { NodePhase } from '../facts/run-marks.ts';
import type { DrainReport } from '../report.ts';
import type { Settler } from '../workloads/settler.ts';
import { type FleetEvent, NodeFailure, type NodeResult } from './fleet-report.ts';
import { bootIdOf, type NodeView } from './node-view.ts';
import type { NodeWriter, Progress } from './node-writer.ts';
import { recoveryTimeoutOf, writeTimeoutOf } from './options.ts';
import type { RunLease } from './run-lease.ts';
import { isMember, type Member } from './run-record.ts';
import { isHeldByOther, ownProgress, type Run } from './standing.ts';

const TIME_TO_MARK_FAILURE_MS = 5000;

/** What follows a phase. A `deferred` node waits for another turn. */
export type Next = NodePhase | 'finished' | 'deferred';

/** What the nodes of a run share. */
export interface FleetContext extends Run {
  signal: AbortSignal;
  view: NodeView;
  writer: NodeWriter;
  lease: RunLease;
  settler: Settler | undefined;
  drain: (node: V1Node, signal: AbortSignal) => Promise<DrainReport>;
  emit: (event: FleetEvent) => void;
  /** A node has failed, and no other is to be taken out. */
  mustStop: () => boolean;
  /** Whether this node, which was given a slot a while ago, may still be taken out. */
  hasSlot: (name: string) => boolean;
}

/** One node's turn: what the phases know about it, and the steps that several of them take. */
export class NodeJob {
  readonly fleet: FleetContext;
  readonly name: string;
  readonly member: Member;
  /** The node as it was last seen. Absent once it is gone, or is being deleted. */
  node: V1Node | undefined;
  /** It begins as what an earlier call stored. */
  readonly progress: Progress;
  readonly isResumed: boolean;
  readonly wasCordoned: boolean;
  /** Filled in as the phases go. */
  readonly result: NodeResult;

  constructor(fleet: FleetContext, name: string) {
    this.fleet = fleet;
    this.name = name;
    this.member = fleet.record.nodes.get(name) ?? { uid: '' };
    this.result = { node: name, outcome: 'drained' };
    const seen = fleet.view.get(name);
    const node = this.see(isMember(this.member, seen) ? seen : undefined);
    const stored = ownProgress(node, fleet);
    this.isResumed = stored !== undefined;
    this.wasCordoned = Boolean(node?.spec?.unschedulable);
    this.progress = {
      ...(stored ?? { phase: 'draining', wasReady: readiness(node ?? {}) === 'True' }),
      workloads: stored?.workloads ?? this.member.out?.workloads,
    };
    if (this.progress.workloads) fleet.settler?.restore(name, this.progress.workloads);
  }

  /** Takes note of what a live request showed. A node that is being deleted will not come back. */
  see(node: V1Node | undefined): V1Node | undefined {
    this.node = node?.metadata?.deletionTimestamp ? undefined : node;
    if (!this.node) this.result.removed = true;
    return this.node;
  }

  show(phase: NodePhase): void {
    this.fleet.emit({ type: 'phase', node: this.name, phase });
  }

  warn(warning: string): void {
    this.result.warnings = [...new Set(this.result.warnings).add(warning)];
  }

  checkCordon(): void {
    const { fleet, name, node } = this;
    if (node && (!node.spec?.unschedulable || isHeldByOther(node, fleet)))
      this.warn(
        `Node ${name} lost its cordon after the drain, so pods may have started on it during its maintenance.`,
      );
  }

  /** Stores on the node that it has reached a phase. */
  async store(phase: NodePhase): Promise<void> {
    const { signal, writer } = this.fleet;
    if (this.node) this.see(await writer.store(this.node, () => ({ ...this.progress, phase }), signal));
  }

  /** Changes the node's entry in the run's record, and stores that. */
  async record(change: Partial<Member>): Promise<void> {
    const { lease, options, signal } = this.fleet;
    Object.assign(this.member, change);
    const onTimeout = (): never => {
      throw new Error(`Could not store the run's record for node ${this.name}. Check the API server.`);
    };
    await withDeadline({ signal, timeoutMs: writeTimeoutOf(options), onTimeout }, (write) =>
      lease.save(write),
    );
  }

  /** Waits until the node is gone, or is Ready with another boot ID than `oldBootId`. */
  async untilBack(oldBootId?: string): Promise<void> {
    const { options, signal, view } = this.fleet;
    const { name, node } = this;
    if (!node) return;
    const timeoutMs = recoveryTimeoutOf(options);
    let isReady = false;
    const hasEnded = (live: V1Node): boolean => {
      // An autoscaler may yet take its taint off again.
      isReady = readiness(live) === 'True' && !isBeingRemoved(live);
      const isBack = isReady && (oldBootId === undefined || (bootIdOf(live) ?? oldBootId) !== oldBootId);
      return isBack || Boolean(live.metadata?.deletionTimestamp);
    };
    const onTimeout = (): never => {
      const drained = `Node ${name} was drained, but`;
      throw isReady
        ? new NodeFailure(
            'not-rebooted',
            `${drained} had not rebooted after ${timeoutMs} ms. Reboot it, or uncordon it to start it over.`,
          )
        : new NodeFailure(
            'not-ready',
            `${drained} was not Ready again after ${timeoutMs} ms. Repair or replace it.`,
          );
    };
    this.see(
      await withDeadline({ signal, timeoutMs, onTimeout }, (wait) => view.untilLive(node, hasEnded, wait)),
    );
  }

  /** A hook that failed runs again on resume, even if it rebooted the node. The node's own error matters more than this write. */
  async fail(error: unknown, failedIn: NodePhase): Promise<void> {
    const { signal, writer } = this.fleet;
    const { node } = this;
    const code = error instanceof NodeFailure && { code: error.code };
    Object.assign(
      this.result,
      { outcome: 'failed', skipped: undefined, message: messageOf(error), failedIn },
      code,
    );
    const failed = (live: V1Node): Progress | undefined => {
      const stored = ownProgress(live, this.fleet);
      return stored && { ...stored, failed: true };
    };
    if (!node || signal.aborted) return;
    await withDeadline({ signal, timeoutMs: TIME_TO_MARK_FAILURE_MS }, (write) =>
      writer.store(node, failed, write),
    ).catch(() => {});
  }
}
