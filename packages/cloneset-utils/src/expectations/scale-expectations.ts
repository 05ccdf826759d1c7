import { asKubeError, isTransient } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { type ExpectationOptions, type ExpectationStatus, Ledger } from './ledger.ts';

/** The writes that change how many children a controller has. */
export type ScaleAction = 'create' | 'delete';

/**
 * The creates and deletes that a controller has sent and its cache has not shown yet. Until then, a count from
 * the cache is wrong, and scaling by it would overshoot. Call `check` before you read the cache, not after.
 *
 * @example
 * const { satisfied, expiresInMs } = expectations.check(key);
 * if (!satisfied) return { requeueAfterMs: expiresInMs };
 * await expectations.track(key, 'create', name, () => client.create(Pods, pod));
 * // In the pod informer's onAdd:
 * expectations.observe(key, 'create', name);
 */
export class ScaleExpectations {
  readonly #ledger: Ledger;

  constructor(options: ExpectationOptions = {}) {
    this.#ledger = new Ledger(options);
  }

  /** How many controllers have unmet expectations. */
  get size(): number {
    return this.#ledger.size;
  }

  /** Call it before the write, because its watch event may arrive before its reply. */
  expect(controllerKey: string, action: ScaleAction, name: string): void {
    this.#ledger.add(controllerKey, itemOf(action, name));
  }

  /** Call it when the cache shows the write, or when the write will never happen. */
  observe(controllerKey: string, action: ScaleAction, name: string): void {
    this.#ledger.remove(controllerKey, itemOf(action, name));
  }

  /**
   * Expects a write and runs it. If the write is rejected, the expectation is dropped. After any other failure, such as
   * a lost reply, a server error or an abort, the write may have happened, so it stays. Rejects with the write's error.
   */
  async track<T>(
    controllerKey: string,
    action: ScaleAction,
    name: string,
    write: () => Promise<T>,
  ): Promise<T> {
    this.expect(controllerKey, action, name);
    try {
      return await write();
    } catch (error) {
      if (wasRejected(error)) this.observe(controllerKey, action, name);
      throw error;
    }
  }

  /** Whether the controller may scale, and the names that it still waits for. */
  check(controllerKey: string): ExpectationStatus<Record<ScaleAction, string[]>> {
    const status = this.#ledger.check(controllerKey);
    const namesOf = (action: ScaleAction): string[] =>
      status.missing.filter((item) => item.startsWith(action)).map((item) => item.slice(action.length + 1));
    return { ...status, missing: { create: namesOf('create'), delete: namesOf('delete') } };
  }

  /** Forgets a controller that is gone. */
  delete(controllerKey: string): void {
    this.#ledger.delete(controllerKey);
  }
}

function itemOf(action: ScaleAction, name: string): string {
  if (action !== 'create' && action !== 'delete') {
    throw new TypeError(`action must be "create" or "delete", but is ${quote(action)}.`);
  }
  return `${action} ${name}`;
}

/** The server rejected the write, or the client did not send it because of an invalid argument. */
function wasRejected(error: unknown): boolean {
  if (isTransient(error)) return false;
  return asKubeError(error) !== undefined || error instanceof TypeError || error instanceof RangeError;
}
