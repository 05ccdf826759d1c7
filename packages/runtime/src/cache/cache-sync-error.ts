import { asKubeError, groupOf, isForbidden, type Resource } from '@keelson/core';
import { brandError, messageOf } from '@keelson/core/toolkit';

/** An informer could not load its objects. The message says what to fix, and `cause` holds the last failure. */
export class CacheSyncError extends Error {
  static {
    brandError(this, 'CacheSyncError');
  }
}

/** Says why a list or watch failed, and what to do about it. */
export function explainFailure(resource: Resource, namespace: string | undefined, error: unknown): string {
  const name = [resource.plural, groupOf(resource.apiVersion)].filter(Boolean).join('.');
  const subject = `Cannot watch ${name}${namespace ? ` in namespace ${namespace}` : ''}`;
  if (asKubeError(error)?.code === 404) {
    return `${subject}: the server does not serve ${resource.kind} in ${resource.apiVersion}. Install its CustomResourceDefinition.`;
  }
  if (isForbidden(error)) {
    const role = namespace ? 'Role' : 'ClusterRole';
    return `${subject}: permission denied. Grant "list" and "watch" on it in a ${role}. (${messageOf(error)})`;
  }
  return `${subject}: ${error === undefined ? 'timed out waiting for the API server to send the list.' : messageOf(error)}`;
}
