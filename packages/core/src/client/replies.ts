import { decodeInPlace } from '../codec/decode.ts';
import { isRecord, type JsonRecord } from '../objects/json.ts';
import type { Resource } from '../objects/resource.ts';
import { TRIMMED } from '../objects/trimmed.ts';

/** The headers that ask for metadata alone, if the resource wants that. A server that cannot do it sends all. */
export function acceptFor({ metadataOnly }: Resource, shape: 'object' | 'list'): Record<string, string> {
  if (!metadataOnly) return {};
  const kind = shape === 'list' ? 'PartialObjectMetadataList' : 'PartialObjectMetadata';
  return { accept: `application/json;as=${kind};g=meta.k8s.io;v=v1, application/json` };
}

/** Turns freshly parsed JSON into what calls return for this resource. */
export function decodeObject<T>(resource: Resource, json: object, type: string): T {
  const { apiVersion, kind, metadataOnly } = resource;
  if (!metadataOnly) return decodeInPlace(json, type) as T;
  const { metadata } = json as JsonRecord;
  if (isRecord(metadata)) metadata[TRIMMED] = true;
  return decodeInPlace({ apiVersion, kind, metadata }, type) as T;
}

/** Checks the fields that caches, selectors and owner lookups read without checking. */
export function isWellFormed(object: unknown): boolean {
  if (!isRecord(object) || !isRecord(object['metadata'])) return false;
  const { name, namespace, uid, resourceVersion, labels, annotations, finalizers, ownerReferences } =
    object['metadata'];
  return (
    typeof name === 'string' &&
    typeof (namespace ?? '') === 'string' &&
    typeof (uid ?? '') === 'string' &&
    typeof (resourceVersion ?? '') === 'string' &&
    (labels == null || isRecord(labels)) &&
    (annotations == null || isRecord(annotations)) &&
    (finalizers == null || Array.isArray(finalizers)) &&
    (ownerReferences == null || (Array.isArray(ownerReferences) && ownerReferences.every(isRecord)))
  );
}
