import type { V1Container } from '@kubernetes/client-node';
import { Quantity } from '@keelson/core';
import type { Change, ResourceName } from '../spec/settings.ts';
import { isSameAmount, type Unit } from './units.ts';

/** The request and limit of one resource. */
export interface Size {
  request: string | undefined;
  limit: string | undefined;
}

/** An absent request is the limit, as Kubernetes reads it. */
export function sizeOf({ resources }: V1Container, resource: ResourceName): Size {
  const limit = resources?.limits?.[resource];
  return { request: resources?.requests?.[resource] ?? limit, limit };
}

function hasSize(container: V1Container, resource: ResourceName, size: Size): boolean {
  const { request, limit } = sizeOf(container, resource);
  return isSameAmount(request, size.request) && isSameAmount(limit, size.limit);
}

/** Moves the request by `delta`. The limit follows if there is one and it may, and then caps the request. */
export function resize(
  size: Size,
  delta: bigint,
  { unit, keepLimit, gap }: { unit: Unit; keepLimit: boolean; gap: Change },
): Size & { request: string } {
  const old = { request: unit.read(size.request), limit: unit.read(size.limit) };
  const amount = unit.round(old.request + delta);
  const request = unit.write(amount);
  if (size.limit === undefined || old.limit === 0n) return { request, limit: size.limit };
  const limit = keepLimit ? size.limit : unit.write(unit.round(limitFor(amount, old, gap, unit)));
  const isCapped = unit.read(limit) > 0n && Quantity.parse(request).cmp(limit) > 0;
  return { request: isCapped ? limit : request, limit };
}

function limitFor(request: bigint, old: { request: bigint; limit: bigint }, gap: Change, unit: Unit): bigint {
  if (old.request === old.limit) return request;
  // A request of 0 gives no ratio, and raising it is no reason to lower the limit.
  if (old.request === 0n) return request > old.limit ? request : old.limit;
  const gaps = [
    ...(gap.value ? [unit.read(gap.value)] : []),
    ...(gap.percentage ? [unit.divide(request * BigInt(gap.percentage), 100n)] : []),
  ];
  if (gaps.length === 0) return unit.divide(old.limit * request, old.request);
  return request + gaps.reduce((a, b) => (a > b ? a : b));
}

/** The container with this size, or the very same container if no value changes. */
export function withSize(
  container: V1Container,
  resource: ResourceName,
  { request, limit }: Size,
): V1Container {
  if (hasSize(container, resource, { request, limit })) return container;
  const resources = { ...container.resources };
  if (request !== undefined) resources.requests = { ...resources.requests, [resource]: request };
  if (limit !== undefined) resources.limits = { ...resources.limits, [resource]: limit };
  return { ...container, resources };
}
