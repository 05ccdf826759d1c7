import type { V1Node } from '@kubernetes/client-node';
import { createScope, messageOf, untilAborted, withDeadline } from '@keelson/core/toolkit';
import { DrainError } from '../drain-error.ts';
import type { DrainReport } from '../report.ts';
import { readiness } from '../facts/nodes.ts';
import { cordoningRun, type NodePhase } from '../facts/run-marks.ts';
import type { FleetEvent, NodeResult, UnsettledWorkload } from './fleet-report.ts';
import { bootIdOf, type NodeView } from './node-view.ts';
import type { NodeWriter, Progress } from './node-writer.ts';
import { type DrainNodesOptions, recoveryTimeoutOf } from './options.ts';
import type { Settler } from '../workloads/settler.ts';
import { isHeldByOther, ownRecord } from './standing.ts';

const TIME_TO_MARK_FAILURE_MS = 5000;

/** What the nodes of a fleet share. */
export interface FleetContext {
  options: DrainNodesOptions;
  signal: AbortSignal;
  view: NodeView;
  writer: NodeWriter;
  settler: Settler | undefined;
  drain: (name: string, signal: AbortSignal) => Promise<DrainReport>;
  emit: (event: FleetEvent) => void;
}

/** `deferred`: someone else cordoned the node first, and it must wait for another turn. */
export type JobOutcome = { result: NodeResult; error?: unknown } | 'deferred';

/** Takes one node through its phases, starting from the one that an earlier call of the run stored. */
export class NodeJob {
  readonly #fleet: FleetContext;
  readonly #name: string;
  readonly #before: V1Node | undefined;
  readonly #isResumed: boolean;
  #state: Exclude<Progress, 'finished'>;
  #isClaimed: boolean;
  #report: DrainReport | undefined;
  #unsettled: UnsettledWorkload[] | undefined;
  #hasLostCordon = false;

  constructor(fleet: FleetContext, name: string) {
    this.#fleet = fleet;
    this.#name = name;
    this.#before = fleet.view.get(name);
    const record = ownRecord(this.#before, fleet.options.runId);
    const { phase = 'draining', wasReady, bootId, workloads, failed } = record ?? {};
    const isReady = this.#before !== undefined && readiness(this.#before) === 'True';
    this.#state = { phase, wasReady: wasReady ?? isReady, bootId, workloads, failed };
    this.#isResumed = this.#isClaimed = record !== undefined;
    if (workloads) fleet.settler?.restore(name, workloads);
  }

  async run(): Promise<JobOutcome> {
    try {
      if (this.#isResumed) await this.#resume();
      if (this.#state.phase === 'draining') {
        if (!(await this.#claim())) return 'deferred';
        await this.#drain();
        await this.#runHook();
      }
      await this.#giveBack();
      return { result: this.#result('drained') };
    } catch (error) {
      await this.#markFailure();
      return { result: this.#failure(error), error };
    } finally {
      this.#fleet.settler?.forget(this.#name);
    }
  }

  /** Decides whether an interrupted hook runs again. It must not run on a node that is still down. */
  async #resume(): Promise<void> {
    const { phase, failed, bootId, wasReady } = this.#state;
    const { awaitReboot, keepCordoned } = this.#fleet.options;
    this.#state.failed = undefined;
    // Someone has uncordoned the node, so the reboot that it waited for needs another drain.
    const isReset = awaitReboot && !this.#before?.spec?.unschedulable && bootIdOf(this.#before) === bootId;
    if (phase === 'settling' || (phase === 'recovering' && !isReset)) return;
    const mustBeReady = wasReady && (awaitReboot || !keepCordoned);
    if (mustBeReady && readiness(this.#before ?? {}) !== 'True') this.#show('recovering');
    const node = mustBeReady ? await this.#untilBack() : this.#before;
    const isHookDone = phase === 'recovering' || (phase === 'hook' && !failed);
    const hasRebooted = isHookDone && awaitReboot && bootIdOf(node) !== bootId;
    this.#state.phase = hasRebooted ? 'recovering' : 'draining';
  }

  /** Notes the health of the workloads. A named run then cordons the node, unless someone else was first. */
  async #claim(): Promise<boolean> {
    const { options, settler, signal, view, writer } = this.#fleet;
    if (settler) {
      const onTimeout = (): never => {
        throw new Error(`Could not read the workloads of node ${this.#name} in time. Check the API server.`);
      };
      this.#state.workloads = await withDeadline(
        { signal, timeoutMs: options.timeoutMs, onTimeout },
        (read) => settler.takeBaselines(this.#name, read),
      );
    }
    if (options.runId !== undefined) {
      const node = await writer.cordon(this.#name, this.#state, signal);
      if (node && isHeldByOther(node, options)) {
        view.expect(node);
        return false;
      }
      this.#isClaimed = true;
    }
    this.#show('draining');
    return true;
  }

  async #drain(): Promise<void> {
    const { drain, options, signal, view, writer } = this.#fleet;
    const name = this.#name;
    const scope = createScope({ signal });
    if (options.skipUnreachable) {
      const isUnreachable = (): boolean => readiness(view.get(name) ?? {}) === 'Unknown';
      view.changes.until(isUnreachable, scope.signal).then(
        () =>
          scope.close(new Error(`Node ${name} became unreachable during its drain. Repair or delete it.`)),
        () => {},
      );
    }
    try {
      this.#report = await drain(name, scope.signal);
    } catch (error) {
      if (error instanceof DrainError) this.#report = error.report;
      // A drain that is refused at the start leaves the node as it was.
      const isUntouched =
        error instanceof DrainError && error.reason === 'refused' && !hasRemovedPods(error.report);
      if (this.#isClaimed && isUntouched && !this.#before?.spec?.unschedulable)
        await writer.uncordon(name, undefined, signal).catch(() => {});
      throw error;
    } finally {
      scope.close();
    }
  }

  async #runHook(): Promise<void> {
    const { options, signal, writer } = this.#fleet;
    const { onDrained, hookTimeoutMs, runId, awaitReboot } = options;
    const [name, report] = [this.#name, this.#report];
    if (!report || report.nodeDeleted || !(onDrained || awaitReboot)) return;
    if (runId !== undefined || awaitReboot) {
      const enterHook = (live: V1Node): Progress => {
        if (runId !== undefined && onDrained && cordoningRun(live) !== runId)
          throw new Error(
            `Node ${name} is no longer cordoned by this run, so its hook did not run. Run again.`,
          );
        return Object.assign(this.#state, { phase: 'hook' as const, bootId: bootIdOf(live) });
      };
      if (!(await writer.store(name, enterHook, signal))) return;
    }
    signal.throwIfAborted();
    this.#state.phase = 'hook';
    this.#show('hook');
    const call = (hook: AbortSignal): Promise<unknown> =>
      untilAborted(Promise.resolve(onDrained?.(name, { report, signal: hook })), hook);
    const onTimeout = (): never => {
      throw new Error(`The hook for node ${name} did not finish in ${hookTimeoutMs} ms. Check the node.`);
    };
    await (hookTimeoutMs === undefined
      ? call(signal)
      : withDeadline({ signal, timeoutMs: hookTimeoutMs, onTimeout }, call));
    this.#state.phase = 'recovering';
    this.#checkCordon(await writer.store(name, () => this.#state, signal));
  }

  /** Waits for the node, uncordons it, and waits for its workloads. */
  async #giveBack(): Promise<void> {
    const { options, settler, signal, view, writer } = this.#fleet;
    const { awaitReboot, keepCordoned, runId } = options;
    const name = this.#name;
    // A node that was not Ready before is not waited for, but it keeps its slot.
    const mustBeReady = this.#state.wasReady && !keepCordoned;
    let node: V1Node | undefined;
    if (this.#state.phase !== 'settling') {
      this.#state.phase = 'recovering';
      if (awaitReboot || mustBeReady) this.#show('recovering');
      if (awaitReboot || (mustBeReady && runId !== undefined))
        node = await this.#untilBack(awaitReboot ? this.#state.bootId : undefined);
      if (awaitReboot || options.onDrained) this.#checkCordon(node);
      const next = settler ? { ...this.#state, phase: 'settling' as const } : 'finished';
      if (!keepCordoned) node = await writer.uncordon(name, next, signal);
      else if (runId !== undefined) node = await writer.store(name, () => next, signal);
      if (node && mustBeReady && readiness(node) !== 'True') node = await this.#untilBack();
      if (!settler) return view.expect(node);
    }
    this.#state.phase = 'settling';
    this.#show('settling');
    await settler?.settle(name, (unsettled) => this.#showUnsettled(unsettled), signal);
    this.#unsettled = undefined;
    view.expect(runId === undefined ? node : await writer.store(name, () => 'finished', signal));
  }

  /** A node that the hook has replaced never had the cordon. */
  #checkCordon(node: V1Node | undefined): void {
    const isSameNode = node !== undefined && node.metadata?.uid === this.#before?.metadata?.uid;
    if (isSameNode && (!node.spec?.unschedulable || isHeldByOther(node, this.#fleet.options)))
      this.#hasLostCordon = true;
  }

  /** Waits until the node is deleted, or is Ready with another boot ID than `oldBootId`. */
  #untilBack(oldBootId?: string): Promise<V1Node | undefined> {
    const { options, signal, view } = this.#fleet;
    const timeoutMs = recoveryTimeoutOf(options);
    let isReady = false;
    const isBack = (node: V1Node): boolean => {
      isReady = readiness(node) === 'True';
      return isReady && (oldBootId === undefined || (bootIdOf(node) ?? oldBootId) !== oldBootId);
    };
    const onTimeout = (): never => {
      const problem = isReady
        ? `had not rebooted after ${timeoutMs} ms. Reboot it, or uncordon it to start it over.`
        : `was not Ready again after ${timeoutMs} ms. Repair or delete it.`;
      throw new Error(`Node ${this.#name} was drained, but ${problem}`);
    };
    return withDeadline({ signal, timeoutMs, onTimeout }, (wait) => view.untilLive(this.#name, isBack, wait));
  }

  #show(phase: NodePhase): void {
    this.#fleet.emit({ type: 'phase', node: this.#name, phase });
  }

  #showUnsettled(unsettled: UnsettledWorkload[]): void {
    const isNews = JSON.stringify(unsettled) !== JSON.stringify(this.#unsettled);
    this.#unsettled = unsettled;
    if (isNews) this.#fleet.emit({ type: 'phase', node: this.#name, phase: 'settling', unsettled });
  }

  /** A hook that failed runs again on resume, even if it rebooted the node. The node's own error matters more than this write. */
  async #markFailure(): Promise<void> {
    const { options, signal, writer } = this.#fleet;
    if (!this.#isClaimed || signal.aborted) return;
    const failed = (live: V1Node): Progress | undefined => {
      const record = ownRecord(live, options.runId);
      return record && { ...record, failed: true };
    };
    await withDeadline({ signal, timeoutMs: TIME_TO_MARK_FAILURE_MS }, (write) =>
      writer.store(this.#name, failed, write),
    ).catch(() => {});
  }

  #result(outcome: NodeResult['outcome']): NodeResult {
    const lostCordon = `Node ${this.#name} lost its cordon after the drain, so pods may have started on it during its maintenance.`;
    return {
      node: this.#name,
      outcome,
      ...(this.#report && { report: this.#report }),
      ...(this.#hasLostCordon && { warnings: [lostCordon] }),
    };
  }

  #failure(error: unknown): NodeResult {
    return {
      ...this.#result('failed'),
      message: messageOf(error),
      failedIn: this.#state.phase,
      ...(this.#unsettled && { unsettled: this.#unsettled }),
    };
  }
}

function hasRemovedPods({ pods }: DrainReport): boolean {
  return pods.some(({ state }) => ['terminating', 'evicted', 'deleted'].includes(state));
}
