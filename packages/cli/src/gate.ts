import { retryThroughOutage } from '@keelson/core/toolkit';
import { type DrainNodesOptions, type FleetEvent, planDrains } from '@keelson/drain';
import { drainOptionsFor, type Job } from './flags/drain-options.ts';
import type { RollFlags } from './flags/flags.ts';
import { CommandError } from './outcome.ts';
import type { UserCommands } from './roll/user-commands.ts';
import type { Session } from './session.ts';
import { describeBlockers, findFault } from './show-plan.ts';

/** Set for a run that began with a plan. */
interface Planned {
  job: Job;
  /** The nodes that an earlier call left half done. */
  started: readonly string[];
}

/** Decides just before each node's turn whether it may go: by `--before`, and by a new plan of that node. */
export class Gate {
  readonly #session: Session;
  readonly #flags: RollFlags;
  readonly #commands: UserCommands;
  readonly #planned: Planned | undefined;
  /** The nodes that the run has taken out and not finished. */
  readonly #out = new Set<string>();
  #slots = 1;
  /** The first plan is still fresh. */
  #isFirst = true;

  constructor(session: Session, flags: RollFlags, commands: UserCommands, planned: Planned | undefined) {
    this.#session = session;
    this.#flags = flags;
    this.#commands = commands;
    this.#planned = flags.allowBlocked && !flags.failOn ? undefined : planned;
  }

  options(): Pick<DrainNodesOptions, 'allowDowntime' | 'beforeNode' | 'onFleetProgress'> {
    const { allowDowntime, before, failOn = [] } = this.#flags;
    const beforeNode = async (node: string, { signal }: { signal: AbortSignal }): Promise<boolean> =>
      (await this.#commands.mayGo(node, signal)) && this.#passesPlan(node, signal);
    return {
      // The drain checks this on live evidence before each last pod, which no plan can do.
      allowDowntime: failOn.includes('outage') ? 'none' : allowDowntime,
      beforeNode: before !== undefined || this.#planned ? beforeNode : undefined,
      onFleetProgress: (event) => this.#follow(event),
    };
  }

  #follow(event: FleetEvent): void {
    if (event.type === 'started') this.#slots = event.maxUnavailable;
    else if (event.type === 'node-finished') this.#out.delete(event.result.node);
    else if (event.type === 'phase' && event.phase !== 'checking') this.#out.add(event.node);
    if (event.type === 'waiting' || this.#out.size > 0) this.#isFirst = false;
  }

  async #passesPlan(node: string, signal: AbortSignal): Promise<boolean> {
    const flags = this.#flags;
    if (!this.#planned || (this.#isFirst && flags.before === undefined)) return true;
    const { job, started } = this.#planned;
    const hasOthersOut = (): boolean => [...this.#out].some((other) => other !== node);
    const hadOthersOut = hasOthersOut();
    // This node alone may lack the label of `--by`.
    const options = { ...drainOptionsFor(job, flags), maxUnavailable: this.#slots, groupBy: undefined };
    const plan = await retryThroughOutage(
      () =>
        planDrains(this.#session.client, [node], {
          ...options,
          ignoreMissing: true,
          nodesKeepRunning: job === 'drain',
          signal,
        }),
      { signal },
    );
    const fault = findFault(plan, started.includes(node) ? { ...flags, allowBlocked: true } : flags);
    if (!fault) return true;
    // The nodes that are out may be the cause, and they will be back.
    if (hadOthersOut || hasOthersOut()) return false;
    const lines = [
      `Node ${node} was planned again before its turn. ${fault.message}`,
      ...describeBlockers(plan),
    ];
    throw new CommandError(fault.reason, lines.join('\n'));
  }
}
