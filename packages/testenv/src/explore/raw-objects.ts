import type { KubeClient } from '@keelson/core';
import { unlessNotFound } from '@keelson/core/toolkit';
import { type Address, pathOf, type WireObject } from './api-request.ts';

// The explorer knows objects by the URLs that the operator used, not by kind.

export type RawClient = Pick<KubeClient, 'request'>;

/** The object at an address, or all objects of a collection. None if it does not exist. */
export async function readObjects(
  client: RawClient,
  address: Address,
  signal?: AbortSignal,
): Promise<WireObject[]> {
  const reply = await unlessNotFound(client.request({ method: 'GET', path: pathOf(address), signal }));
  if (!reply) return [];
  return address.name
    ? [reply.json() as WireObject]
    : ((reply.json() as { items?: WireObject[] }).items ?? []);
}

export async function patchMetadata(
  client: RawClient,
  address: Address,
  metadata: object,
  signal?: AbortSignal,
): Promise<void> {
  const headers = { 'content-type': 'application/merge-patch+json' };
  await client.request({ method: 'PATCH', path: pathOf(address), headers, body: { metadata }, signal });
}

/** Deletes what is at an address at once, whatever its finalizers and grace period. */
export async function removeObjects(
  client: RawClient,
  address: Address,
  signal?: AbortSignal,
): Promise<void> {
  for (const { metadata: { name = '', uid, finalizers } = {} } of await readObjects(
    client,
    address,
    signal,
  )) {
    const object = { ...address, name: encodeURIComponent(name) };
    const body = { gracePeriodSeconds: 0, propagationPolicy: 'Background', preconditions: { uid } };
    await unlessNotFound(client.request({ method: 'DELETE', path: pathOf(object), body, signal }));
    if (finalizers?.length)
      await unlessNotFound(patchMetadata(client, object, { uid, finalizers: null }, signal));
  }
}
