import { CustomResourceDefinitions, fromWire, type KubeClient, type Resource } from '@keelson/core';
import { isSameJson, refuseDataLoss } from '@keelson/core/toolkit';
import { checkFlag } from '../check-flag.ts';
import { isSameKind } from '../identity.ts';
import type { Wire } from '../wire.ts';

/** For the writes that replace a CRD's schema. */
export interface DataLossOptions {
  /** Writes a CRD even if that loses stored data, as a removed field does. Default false. */
  allowDataLoss?: boolean | undefined;
}

/** Rejects with an `UnsafeUpgradeError` if the object is a CRD, and storing `result` over `live` would lose data. */
export async function guardCrd(
  client: Partial<Pick<KubeClient, 'get' | 'request'>>,
  resource: Resource,
  { live, result }: { live?: Wire | undefined; result: () => Wire },
  { allowDataLoss, signal }: DataLossOptions & { signal?: AbortSignal | undefined },
): Promise<void> {
  checkFlag('allowDataLoss', allowDataLoss);
  if (allowDataLoss || !isSameKind(resource, CustomResourceDefinitions)) return;
  const next = result();
  if (live && isSameJson(live['spec'], next['spec'])) return;
  // Only the removal of a version needs this method, so the writes do not ask every client for it.
  const request: KubeClient['request'] = (call) => {
    if (client.request) return client.request(call);
    throw new TypeError('To remove a version from a CRD, pass a client that has a request method.');
  };
  const old = live && fromWire(CustomResourceDefinitions, live);
  await refuseDataLoss({ request }, old, fromWire(CustomResourceDefinitions, next), { signal });
}
