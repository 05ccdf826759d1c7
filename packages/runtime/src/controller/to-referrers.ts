import { formatKey, keyOf, type KubeObject, type ObjectKey } from '@keelson/core';
import type { Frozen } from '../cache/frozen.ts';
import type { Informer } from '../cache/informer.ts';

/**
 * A `map` from an object to those of `informer` that name it. `namesOf` gives the names that one of them refers to.
 * A namespaced object is matched only in its referrer's namespace; a cluster-scoped referrer gives `namespace/name`.
 * It adds an index to the informer, so a change costs only as much as it has referrers.
 *
 * @example
 * const map = toReferrers(manager.informerFor(Websites), (site) => site.spec.secretName);
 * manager.addController({ name: 'web', for: Websites, watches: [{ resource: metadataOf(Secrets), map }], reconcile });
 */
export function toReferrers<T extends KubeObject>(
  informer: Informer<T>,
  namesOf: (referrer: Frozen<T>) => string | readonly (string | undefined)[] | undefined,
): (object: { metadata?: Partial<ObjectKey> | undefined }) => ObjectKey[] {
  if (typeof informer?.addIndex !== 'function' || typeof namesOf !== 'function') {
    throw new TypeError(
      'toReferrers needs an informer and a function, as in (manager.informerFor(Websites), (site) => site.spec.secretName).',
    );
  }
  const index = `referrers-${crypto.randomUUID()}`;
  informer.addIndex(index, (referrer) => {
    const { namespace } = keyOf(referrer as T);
    const names = [namesOf(referrer)].flat().filter((name): name is string => Boolean(name));
    // The bare name finds a cluster-scoped object. A name with a slash must not reach into another namespace.
    return namespace
      ? names.filter((name) => !name.includes('/')).flatMap((name) => [name, formatKey({ namespace, name })])
      : names;
  });
  return (object) =>
    informer.byIndex(index, formatKey(keyOf(object))).map((referrer) => keyOf(referrer as T));
}
