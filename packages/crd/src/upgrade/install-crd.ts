import type { Abortable, KubeClient } from '@keelson/core';
import { applyCrd, refuseDryRun } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { crdFor, type CrdOptions } from '../crd-for.ts';
import type { ResourceDefinition } from '../definition.ts';

/** Options of `installCrd`. */
export interface InstallCrdOptions extends CrdOptions, Abortable {
  /** Installs a change that loses stored data, such as a removed field. */
  allowDataLoss?: boolean | undefined;
  /** Default `keelson-crd`. */
  fieldManager?: string | undefined;
  /** Takes over fields that another tool wrote, instead of failing with a 409 that names them. */
  force?: boolean | undefined;
  /** Default 60,000. */
  timeoutMs?: number | undefined;
}

type Client = Pick<KubeClient, 'get' | 'patch' | 'request'>;

/**
 * Creates or updates the CRD with server-side apply, and waits until it is established. It keeps what others
 * wrote, such as a conversion webhook and its `caBundle`. Rejects with an `UnsafeUpgradeError` if the change would
 * lose stored data, as when an older release's replica starts during a rollout.
 *
 * @example
 * await installCrd(client, Websites, { signal });
 */
export async function installCrd(
  client: Client,
  resource: { readonly definition: ResourceDefinition },
  options: InstallCrdOptions = {},
): Promise<V1CustomResourceDefinition> {
  refuseDryRun(options);
  return applyCrd(client, crdFor(resource, options), options);
}
