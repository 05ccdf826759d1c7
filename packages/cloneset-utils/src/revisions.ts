import type { KubeObject, ObjectInput } from '@keelson/core';

const REVISION_LABEL = 'controller-revision-hash';
const TEMPLATE_HASH_LABEL = 'pod-template-hash';
const MAX_LABEL_LENGTH = 63;

/** How an object's revision is read and written. */
export interface RevisionAdapter {
  equalToRevisionHash(object: ObjectInput<KubeObject>, hash: string): boolean;
  writeRevisionHash(object: ObjectInput<KubeObject>, hash: string): void;
}

/** The number for a new ControllerRevision: the highest plus one, or 1 if there is none. The order does not matter. */
export function nextRevision(revisions: readonly { revision?: number | undefined }[]): number {
  return revisions.reduce((highest, { revision = 0 }) => Math.max(highest, revision), 0) + 1;
}

/** Compares the label `controller-revision-hash` with `hash`. Only the text after the last `-` of each counts. */
export function equalToRevisionHash(object: ObjectInput<KubeObject>, hash: string): boolean {
  return shorten(object.metadata?.labels?.[REVISION_LABEL] ?? '') === shorten(hash);
}

/**
 * Edits the object's labels: `controller-revision-hash` becomes `hash`, and `pod-template-hash` its text after the
 * last `-`. Both get that text with `shortHash`, or if `hash` is too long for a label.
 *
 * @example
 * writeRevisionHash(pod, 'web-5d8f7c');
 * equalToRevisionHash(pod, 'web-5d8f7c'); // true
 */
export function writeRevisionHash(
  object: ObjectInput<KubeObject>,
  hash: string,
  { shortHash = false }: { shortHash?: boolean | undefined } = {},
): void {
  const metadata = (object.metadata ??= {});
  // A new map, since the old one is often still the template's.
  metadata.labels = {
    ...metadata.labels,
    [REVISION_LABEL]: shortHash || hash.length > MAX_LABEL_LENGTH ? shorten(hash) : hash,
    [TEMPLATE_HASH_LABEL]: shorten(hash),
  };
}

/** The adapter that keeps a revision in labels. */
export const revisionAdapter: RevisionAdapter = Object.freeze({ equalToRevisionHash, writeRevisionHash });

/** Separates the pods of one revision from the rest, and keeps their order. */
export function splitPodsByRevision<T extends ObjectInput<KubeObject>>(
  pods: readonly T[],
  revision: string,
): { matched: T[]; unmatched: T[] } {
  const matched: T[] = [];
  const unmatched: T[] = [];
  for (const pod of pods) (equalToRevisionHash(pod, revision) ? matched : unmatched).push(pod);
  return { matched, unmatched };
}

function shorten(hash: string): string {
  return hash.slice(hash.lastIndexOf('-') + 1);
}
