import type { Abortable, DeleteOptions, KubeClient, KubeObject } from '@keelson/core';
import type { DryRunAction } from '../action.ts';

/**
 * The only place from which a dry run sends a write. It uses typed calls, never the caller's own request: the
 * server ignores `?dryRun=All` on a delete that has a body, and the client knows where the flag must go.
 */
export async function sendAsDryRun(
  client: KubeClient,
  action: DryRunAction,
  { signal }: Abortable = {},
): Promise<KubeObject | undefined> {
  const { verb, resource, namespace, name = '', subresource, object, patch } = action;
  const key = { namespace, name };
  if (verb === 'delete' || subresource === 'eviction') {
    const { preconditions, gracePeriodSeconds } = action.deleteOptions ?? {};
    const propagationPolicy = action.deleteOptions?.propagationPolicy as DeleteOptions['propagationPolicy'];
    const options = { preconditions, propagationPolicy, gracePeriodSeconds, signal, dryRun: true };
    await (verb === 'delete' ? client.delete(resource, key, options) : client.evict(key, options));
    return {};
  }
  const { fieldManager, fieldValidation, force } = action;
  const options = { subresource, fieldManager, fieldValidation, signal, dryRun: true };
  if (patch) return client.patch(resource, key, patch, { ...options, force });
  if (!object) return undefined;
  const addressed = { ...object, metadata: { ...object.metadata, ...(namespace && { namespace }), name } };
  if (verb === 'create') return subresource ? undefined : client.create(resource, addressed, options);
  // The client refuses an update without a version, which only a raw request can be.
  return object.metadata?.resourceVersion ? client.update(resource, addressed, options) : undefined;
}
