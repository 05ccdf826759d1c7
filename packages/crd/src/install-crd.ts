import {
  type Abortable,
  CustomResourceDefinitions,
  findCondition,
  keyOf,
  type KubeClient,
  sleep,
} from '@keelson/core';
import { printable, withDeadline } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { crdFor, type CrdOptions } from './crd-for.ts';
import type { ResourceDefinition } from './definition.ts';

/** Options of `installCrd`. */
export interface InstallCrdOptions extends CrdOptions, Abortable {
  /** Default `keelson-crd`. */
  fieldManager?: string | undefined;
  /** Takes over fields that another tool wrote, instead of failing with a 409 that names them. */
  force?: boolean | undefined;
  /** Default 60,000. */
  timeoutMs?: number | undefined;
}

const POLL_MS = 100;

/**
 * Creates or updates the CRD with server-side apply, and waits until it is established. It keeps what others
 * wrote, such as a conversion webhook and its `caBundle`. Needs `get`, `create` and `patch` on CRDs.
 *
 * @example
 * await installCrd(client, Websites, { signal });
 */
export async function installCrd(
  client: Pick<KubeClient, 'get' | 'patch'>,
  resource: { readonly definition: ResourceDefinition },
  options: InstallCrdOptions = {},
): Promise<V1CustomResourceDefinition> {
  const { fieldManager = 'keelson-crd', force, timeoutMs = 60_000 } = options;
  const body = crdFor(resource, options);
  const key = keyOf(body);
  let live: V1CustomResourceDefinition | undefined;
  const onTimeout = (): never => {
    const names = live && findCondition(live, 'NamesAccepted');
    const cause = names?.status === 'False' ? `: ${names.message}. Choose other names` : '';
    throw new DOMException(
      printable(`CRD ${key.name} was not established in ${timeoutMs} ms${cause}.`),
      'TimeoutError',
    );
  };
  return withDeadline({ signal: options.signal, timeoutMs, onTimeout }, async (signal) => {
    live = await client.patch(
      CustomResourceDefinitions,
      key,
      { type: 'apply', body },
      { fieldManager, force, signal },
    );
    while (findCondition(live, 'Established')?.status !== 'True') {
      await sleep(POLL_MS, { signal });
      live = await client.get(CustomResourceDefinitions, key, { signal });
    }
    return live;
  });
}
