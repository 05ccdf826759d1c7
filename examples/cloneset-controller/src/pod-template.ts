import { INSTANCE_ID_LABEL, updateStorage, writeRevisionHash } from '@keelson/cloneset-utils';
import { setControllerReference } from '@keelson/controller-ref';
import { cloneObject, type ObjectKey, parseSelector } from '@keelson/core';
import { TerminalError } from '@keelson/runtime';
import type { V1Pod } from '@kubernetes/client-node';
import { type CloneSet, CloneSets } from './api.ts';

/** A pod and its claims share an instance id. As the id is in the pod's name, no two pods can hold it at once. */
export function podKey({ metadata }: CloneSet, id: string): { namespace: string } & ObjectKey {
  return { namespace: metadata.namespace, name: `${metadata.name}-${id}` };
}

export function buildPod(set: CloneSet, revision: string, id: string): V1Pod {
  const { metadata, spec } = cloneObject(set.spec.template);
  const labels = { ...metadata?.labels, [INSTANCE_ID_LABEL]: id };
  const pod = { metadata: { ...podKey(set, id), labels, annotations: metadata?.annotations ?? {} }, spec };
  setControllerReference(set, pod, CloneSets);
  writeRevisionHash(pod, revision, { shortHash: true });
  updateStorage(set, pod);
  return pod;
}

/** A set that does not select its own pods would create and release them for ever. */
export function checkSelector(set: CloneSet, revision: string): void {
  const { metadata } = buildPod(set, revision, 'any');
  if (!parseSelector(set.spec.selector).matches(metadata?.labels)) {
    throw new TerminalError('spec.selector does not match the labels in spec.template. Add them there.');
  }
}
