import { keyOf, type KubeObject, type ObjectInput } from '@keelson/core';
import { type RevisionAdapter, revisionAdapter } from '../revisions.ts';
import { type ExpectationOptions, type ExpectationStatus, Ledger, nothingMissing } from './ledger.ts';

/**
 * The children that a controller has updated in place, and that its cache still shows at an older revision.
 *
 * @example
 * updates.expect(key, revision, await client.update(Pods, pod));
 * // In a later reconcile:
 * for (const pod of cachedPods) updates.observe(key, revision, pod);
 * const { satisfied } = updates.check(key, revision);
 */
export class UpdateExpectations {
  readonly #adapter: Pick<RevisionAdapter, 'equalToRevisionHash'>;
  readonly #ledger: Ledger;

  constructor(
    adapter: Pick<RevisionAdapter, 'equalToRevisionHash'> = revisionAdapter,
    options: ExpectationOptions = {},
  ) {
    this.#adapter = adapter;
    this.#ledger = new Ledger(options);
  }

  /** How many controllers have unmet expectations. */
  get size(): number {
    return this.#ledger.size;
  }

  /** Waits for the object to carry `revision`. What was expected for another revision is forgotten. */
  expect(controllerKey: string, revision: string, object: ObjectInput<KubeObject>): void {
    this.#ledger.add(controllerKey, keyOf(object).name, revision);
  }

  /** Reports an object from the cache. A different `revision` drops all of the controller's expectations. */
  observe(controllerKey: string, revision: string, object: ObjectInput<KubeObject>): void {
    if (this.#ledger.goalOf(controllerKey) !== revision) this.delete(controllerKey);
    else if (this.#adapter.equalToRevisionHash(object, revision)) this.deleteObject(controllerKey, object);
  }

  /** Whether the cache shows every update to `revision`, and the names of the objects that lag. */
  check(controllerKey: string, revision: string): ExpectationStatus<string[]> {
    return this.#ledger.goalOf(controllerKey) === revision
      ? this.#ledger.check(controllerKey)
      : nothingMissing();
  }

  /** Stops waiting for one object, which is gone or whose update failed. */
  deleteObject(controllerKey: string, object: ObjectInput<KubeObject>): void {
    this.#ledger.remove(controllerKey, keyOf(object).name);
  }

  /** Forgets a controller that is gone. */
  delete(controllerKey: string): void {
    this.#ledger.delete(controllerKey);
  }
}
