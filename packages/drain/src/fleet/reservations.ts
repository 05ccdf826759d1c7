import { mapConcurrently } from '@keelson/core';
import { messageOf, shortList, withDeadline } from '@keelson/core/toolkit';
import { taintingRun } from '../facts/run-marks.ts';
import type { NodeResult } from './fleet-report.ts';
import type { FleetContext } from './node-job.ts';
import { ownRecord } from './standing.ts';

const CONCURRENT_WRITES = 10;

/** Keeps evicted pods off the nodes that are still to come: by a taint or, with `cordonFirst`, by a cordon. */
export class Reservations {
  readonly #fleet: FleetContext;
  readonly #tainted = new Set<string>();
  readonly #cordoned = new Set<string>();

  constructor(fleet: FleetContext) {
    this.#fleet = fleet;
  }

  async reserve(names: readonly string[]): Promise<void> {
    const { options, signal, view, writer } = this.#fleet;
    const { runId, cordonFirst } = options;
    if (runId === undefined && !cordonFirst) return;
    const reserveOne = async (name: string): Promise<void> => {
      const node = view.get(name);
      if (!node || ownRecord(node, runId)) return;
      if (!cordonFirst) {
        this.#tainted.add(name);
        await writer.taint(node, signal);
      } else if (!node.spec?.unschedulable) {
        this.#cordoned.add(name);
        view.expect(await writer.cordon(name, undefined, signal));
      }
    };
    await mapConcurrently(names, reserveOne, { concurrency: CONCURRENT_WRITES, signal });
  }

  /**
   * Removes the run's taints, also those of an earlier call. With `rollback`, it lifts the cordons of nodes that
   * were not drained. It runs after an abort too, so it has its own deadline. Resolves to its errors.
   */
  async release(results: ReadonlyMap<string, NodeResult>): Promise<Error[]> {
    const { options, view, writer } = this.#fleet;
    const { runId, rollback, rollbackTimeoutMs: timeoutMs = 30_000 } = options;
    const steps = new Map<string, (signal: AbortSignal) => Promise<unknown>>();
    for (const { node, outcome, skipped, failedIn } of results.values()) {
      // A node's cordon removed its taint.
      if (outcome === 'drained' && !skipped) continue;
      if (rollback && this.#cordoned.has(node) && (failedIn ?? 'draining') === 'draining')
        steps.set(node, (signal) => writer.uncordon(node, undefined, signal));
      else if (
        this.#tainted.has(node) ||
        (runId !== undefined && taintingRun(view.get(node) ?? {}) === runId)
      )
        steps.set(node, (signal) => writer.untaint(node, signal));
    }
    const failures = new Map<string, unknown>();
    await withDeadline({ timeoutMs }, (signal) =>
      mapConcurrently(
        [...steps],
        ([node, step]) => step(signal).catch((error) => failures.set(node, error)),
        {
          concurrency: CONCURRENT_WRITES,
        },
      ),
    );
    if (failures.size === 0) return [];
    const [cause] = failures.values();
    const nodes = shortList([...failures.keys()]);
    const message = `Could not remove the run's marks from ${nodes}: ${messageOf(cause)}. Call uncordonNode to finish.`;
    return [new Error(message, { cause })];
  }
}
