import { createHash } from 'node:crypto';
import { createOrMutate } from '@keelson/apiclient';
import { equalToRevisionHash, nextRevision } from '@keelson/cloneset-utils';
import { setControllerReference } from '@keelson/controller-ref';
import { ControllerRevisions, keyOf } from '@keelson/core';
import type { Manager } from '@keelson/runtime';
import type { V1ControllerRevision, V1Pod } from '@kubernetes/client-node';
import { type CloneSet, CloneSets } from './api.ts';
import { deleteObject } from './delete-object.ts';

/** Names the revision that the set asks for. The server sorts a custom resource's keys, so the hash is stable. */
export function revisionOf(set: CloneSet): string {
  const hash = createHash('sha256')
    .update(JSON.stringify(contentOf(set)))
    .digest('hex');
  return `${set.metadata.name}-${hash.slice(0, 10)}`;
}

/** Records the revision as the newest ControllerRevision, and deletes the oldest of those that no pod uses. */
export async function syncHistory(
  manager: Manager,
  set: CloneSet,
  name: string,
  pods: V1Pod[],
  signal: AbortSignal,
): Promise<void> {
  const history = manager.informerFor(ControllerRevisions).byIndex('ownerUid', set.metadata.uid);
  const current = history.find((entry) => keyOf(entry).name === name);
  const others = history.filter((entry) => entry !== current);

  const revision = nextRevision(others);
  if (!current || current.revision < revision) {
    const promote = (entry: V1ControllerRevision): void => {
      entry.revision = Math.max(entry.revision, revision);
      setControllerReference(set, entry, CloneSets);
    };
    const entry = { metadata: { namespace: set.metadata.namespace, name }, revision, data: contentOf(set) };
    promote(entry);
    // After a rollback it exists already, and only moves to the front.
    await createOrMutate(manager.client, ControllerRevisions, entry, promote, { signal });
  }

  const unused = others
    .filter((entry) => !pods.some((pod) => equalToRevisionHash(pod, keyOf(entry).name)))
    .sort((a, b) => b.revision - a.revision);
  for (const entry of unused.slice(set.spec.revisionHistoryLimit)) {
    await deleteObject(manager.client, ControllerRevisions, entry, signal);
  }
}

/** What a pod is made from, in the shape of a patch that brings it back. */
function contentOf({ spec: { template, volumeClaimTemplates = [] } }: CloneSet): object {
  return { spec: { template, volumeClaimTemplates } };
}
