import { keyOf, type KubeObject, type Resource, type SelectorInput } from '@keelson/core';
import { appliedFieldsOf } from '../fields/managed-fields.ts';
import { deleteChild, idOf, isLiveChild, isOwnerAwaiting, type Pass } from './pass.ts';
import { holdsRetainedData } from './retained.ts';

/** Options of `prune`. */
export interface PruneOptions {
  /** Looks only at objects with these labels, which saves work in a large namespace. */
  labelSelector?: SelectorInput | undefined;
}

/** `checkApplies` waits for the applies that are under way, and rejects if one has failed. */
export async function prune(
  pass: Pass,
  resources: readonly Resource[],
  { labelSelector }: PruneOptions,
  checkApplies: () => Promise<void>,
): Promise<KubeObject[]> {
  if (!Array.isArray(resources as unknown) || !resources.every((resource) => resource?.plural)) {
    throw new TypeError('prune needs an array of resources, such as [Deployments, Services].');
  }
  const { client, owner, namespace, applied, wanted } = pass;
  const { fieldManager, reader, signal } = pass.options;
  const pruned: KubeObject[] = [];
  for (const resource of resources) {
    signal?.throwIfAborted();
    await checkApplies();
    // A namespaced owner controls nothing outside its namespace. Whoever asked for orphans wants them to stay.
    if ((namespace && !resource.namespaced) || isOwnerAwaiting(pass, 'orphan')) continue;
    // A manager's cache has an index for `ownerUid`. Other readers ignore it.
    const selection = { namespace, labelSelector, signal, ownerUid: owner.metadata?.uid };
    for (const child of (await (reader ?? client).list(resource, selection)).items) {
      const [id, version] = [idOf(resource, keyOf(child)), child.metadata?.resourceVersion ?? ''];
      if (!isLiveChild(pass, child) || wanted.has(id) || applied.isForeign(id, fieldManager, version))
        continue;
      await checkApplies();
      const mayGo = (object: KubeObject): boolean =>
        appliedFieldsOf({ metadata: object.metadata }, fieldManager) !== undefined &&
        !holdsRetainedData(pass, resource, object);
      const isDeleted =
        (!child.metadata?.managedFields || mayGo(child)) &&
        (await deleteChild(pass, resource, child, (current) => mayGo(current) && !wanted.has(id)));
      if (isDeleted) pruned.push(child);
      else if (!wanted.has(id)) applied.rememberAsForeign(id, fieldManager, version);
    }
  }
  return pruned;
}
