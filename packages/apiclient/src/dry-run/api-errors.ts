import { groupOf, KubeError } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { DryRunAction } from './action.ts';

type Target = Pick<DryRunAction, 'resource' | 'name'>;

export function notFound(target: Target): KubeError {
  return apiError(target, 404, 'NotFound', 'not found');
}

export function alreadyExists(target: Target): KubeError {
  return apiError(target, 409, 'AlreadyExists', 'already exists');
}

export function conflict(target: Target, field: string): KubeError {
  return apiError(target, 409, 'Conflict', `has a different ${field} now. Read it again`);
}

export function invalid(target: Target, why: string): KubeError {
  return apiError(target, 422, 'Invalid', `is invalid: ${why}`);
}

export function badRequest(message: string): KubeError {
  return new KubeError({ code: 400, message });
}

/** For a request that is neither simulated nor passed on. */
export function notAllowed(what: string): KubeError {
  return new KubeError({ code: 405, message: `A dry run neither simulates nor sends ${what}.` });
}

function apiError(
  { resource, name = '' }: Target,
  code: number,
  reason: string,
  predicate: string,
): KubeError {
  const group = groupOf(resource.apiVersion);
  const details = { name, kind: resource.plural, ...(group && { group }) };
  return new KubeError({ code, reason, details, message: `${resource.plural} ${quote(name)} ${predicate}` });
}
