import { onAbort, type Scope } from '@keelson/core/toolkit';
import { Informer } from '../cache/informer.ts';
import { whenAborted } from '../when-aborted.ts';
import { type Runnable, TaskGroup } from './task-group.ts';

/** The runnables that need no leadership. They outlast the controllers, whose last writes may need a webhook. */
export class ReplicaTasks {
  readonly #runnables: Runnable[] = [];
  #tasks: TaskGroup | undefined;

  /** True once the informers among them have synced. */
  get hasSynced(): boolean {
    return this.#runnables.every((runnable) => !(runnable instanceof Informer) || runnable.hasSynced);
  }

  add(runnable: Runnable): void {
    this.#start(runnable, this.#runnables.push(runnable) - 1);
  }

  /** Runs them for as long as `work` runs. If one fails, `stop` is closed. All share one grace period. */
  async runAround(work: () => Promise<void>, stop: Scope, gracePeriodMs: number): Promise<void> {
    const done = new AbortController();
    const tasks = (this.#tasks = new TaskGroup({ signal: done.signal, cancel: undefined, gracePeriodMs }));
    onAbort(stop.signal, () => tasks.startGracePeriod());
    tasks.start('the manager', { run: ({ signal }) => whenAborted(signal).then(() => stop.close()) });
    this.#runnables.forEach((runnable, index) => this.#start(runnable, index));
    const outcomes = await Promise.allSettled([work().finally(() => done.abort()), tasks.ended()]);
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  #start(runnable: Runnable, index: number): void {
    if (runnable instanceof Informer && runnable.hasStarted) return;
    this.#tasks?.start(`runnable ${index + 1} without leadership`, runnable);
  }
}
