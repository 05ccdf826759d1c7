import type { KubeClient, KubeObject, ObjectKey, Resource } from '@keelson/core';
import { describeObject, quote } from '@keelson/core/toolkit';
import { describeState } from './describe-state.ts';
import { type WaitOptions, watchUntil } from './watch-until.ts';

/** Says whether a wait is over. It gets `undefined` while the object does not exist. If it throws, the wait rejects. */
export type Check<T> = (object: T | undefined) => boolean;

/**
 * Watches one object until `check` passes, and resolves to the object (`undefined` if it passed on its absence).
 * It survives an API server restart. It rejects at once without permission to list and watch, and at the deadline
 * with a `WaitTimeoutError` that gives the last state and error.
 *
 * @example
 * await waitFor(client, Deployments, { namespace: 'shop', name: 'web' }, isRolledOut, { timeoutMs: 60_000 });
 */
export async function waitFor<T extends KubeObject>(
  client: Pick<KubeClient, 'list' | 'watch'>,
  resource: Resource<T>,
  key: ObjectKey,
  check: Check<NoInfer<T>>,
  options: WaitOptions = {},
): Promise<T | undefined> {
  // Either slip would select the wrong objects, and a wait for deletion would pass.
  if (!key?.name || (resource.namespaced && !key.namespace)) {
    const shape = resource.namespaced ? '{ namespace, name }' : '{ name }';
    throw new TypeError(`To wait for a ${resource.kind}, pass its key as ${shape}.`);
  }
  if (typeof check !== 'function') {
    throw new TypeError(`check must be a function such as isDeleted, but is ${quote(check)}.`);
  }
  return watchUntil<T, T | undefined>(
    client,
    resource,
    {
      subject: describeObject(resource, key),
      selection: { namespace: key.namespace, fieldSelector: { 'metadata.name': key.name } },
      stateOf: ([object]) => object,
      isReached: (object) => verdictOf(check(object)),
      describe: describeState,
    },
    options,
  );
}

/** A promise or a function is truthy, and would end the wait at once. */
function verdictOf(result: unknown): boolean {
  if (result instanceof Promise || typeof result === 'function') {
    throw new TypeError(
      "check must return a boolean. It cannot be async, and a factory is called first: hasCondition('Ready').",
    );
  }
  return Boolean(result);
}
