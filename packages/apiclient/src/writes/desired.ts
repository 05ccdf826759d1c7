import { fromWire, type KubeObject, type Resource, toWire } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import { withStringDataFolded } from '../string-data.ts';
import { isBlank, serverMetadataOf, valueAt, type Wire, withFields, withMetadata } from '../wire.ts';

/** A private copy without what a server has set, so that an object read elsewhere can be given as it is. */
export function toDesired<T extends KubeObject>(resource: Resource<T>, given: unknown): T {
  if (!isRecord(resource) || !isRecord(given)) {
    // Text is not quoted, since it may be a Secret's JSON.
    const got = [resource, given].map((value) => (typeof value === 'string' ? 'a string' : quote(value)));
    throw new TypeError(
      `Expected a resource such as ConfigMaps and an object, but got ${got.join(' and ')}.`,
    );
  }
  const object = given as KubeObject;
  if (!object.metadata?.name) {
    throw new TypeError(`The ${resource.kind} needs a metadata.name, so that a retry can find it.`);
  }
  for (const field of ['apiVersion', 'kind'] as const) {
    if (object[field] && object[field] !== resource[field]) {
      throw new TypeError(
        `The object's ${field} is ${quote(object[field])}. Pass the resource that matches it.`,
      );
    }
  }
  const namespace = resource.namespaced ? object.metadata.namespace : undefined;
  return fromWire(resource, withMetadata(toWire(resource, object), { ...serverMetadataOf({}), namespace }));
}

/** The object as the server's record of field owners should see it. */
export function toManifest(resource: Resource, desired: KubeObject): Wire {
  // It tracks `stringData` apart from the `data` that it fills, and so would never remove a key.
  const wire = withStringDataFolded(resource, toWire(resource, desired));
  // It records an empty map as a field, which it does not store. Two managers that apply one would then conflict.
  const unlessBlank = (...path: string[]): unknown =>
    isBlank(valueAt(wire, ...path)) ? undefined : valueAt(wire, ...path);
  return withMetadata(resource.apiVersion === 'v1' ? withFields(wire, { data: unlessBlank('data') }) : wire, {
    labels: unlessBlank('metadata', 'labels'),
    annotations: unlessBlank('metadata', 'annotations'),
  });
}
