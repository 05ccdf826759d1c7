import { isRecord } from '../objects/json.ts';
import { asKubeError } from './kube-error.ts';

const PASSING_NETWORK_CODE =
  /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|EAI_AGAIN|ENOTFOUND|EADDRNOTAVAIL|ERR_STREAM_PREMATURE_CLOSE|UND_ERR_(SOCKET|\w+_TIMEOUT))$/;
// The server answers these mistakes with a bare 500, and only the message tells them from an outage.
const LASTING_500 =
  /more than one PodDisruptionBudget|resourceVersion should not be set|request is too large|message larger than max/;

/** The object, its namespace or its kind does not exist. */
export function isNotFound(error: unknown): boolean {
  return asKubeError(error)?.code === 404;
}

/** A create met an object of that name, which may be terminating. */
export function isAlreadyExists(error: unknown): boolean {
  return asKubeError(error)?.reason === 'AlreadyExists';
}

/** A resourceVersion or UID was stale, so reading again may help. False for a server-side apply conflict. */
export function isConflict(error: unknown): boolean {
  return asKubeError(error)?.reason === 'Conflict' && !hasCause(error, 'FieldManagerConflict');
}

export function isUnauthorized(error: unknown): boolean {
  return asKubeError(error)?.code === 401;
}

export function isForbidden(error: unknown): boolean {
  return asKubeError(error)?.code === 403;
}

/** Validation failed; `causes` names the fields. */
export function isInvalid(error: unknown): boolean {
  return asKubeError(error)?.code === 422;
}

/** A resourceVersion or page token is too old: list again. */
export function isExpired(error: unknown): boolean {
  return asKubeError(error)?.code === 410;
}

/** The server is overloaded, or a disruption budget refused: see `hasCause(error, 'DisruptionBudget')`. */
export function isTooManyRequests(error: unknown): boolean {
  return asKubeError(error)?.code === 429;
}

/** The server gave a cause with this reason, such as `DisruptionBudget` or `NamespaceTerminating`. */
export function hasCause(error: unknown, reason: string): boolean {
  return asKubeError(error)?.causes.some((cause) => cause.reason === reason) ?? false;
}

/**
 * The same request may succeed later: a network fault, overload or a server error. A write may have happened
 * nonetheless, so repeat only one that is idempotent. A disruption budget's 429 is an answer, not a fault.
 */
export function isTransient(error: unknown): boolean {
  const refusal = asKubeError(error);
  if (!refusal) return isNetworkFault(error) || (isRecord(error) && isNetworkFault(error['cause']));
  if (refusal.code === 429) return !hasCause(refusal, 'DisruptionBudget');
  if (refusal.code === 500) return !LASTING_500.test(refusal.serverMessage);
  return [408, 502, 503, 504].includes(refusal.code);
}

function isNetworkFault(error: unknown): boolean {
  return isRecord(error) && typeof error['code'] === 'string' && PASSING_NETWORK_CODE.test(error['code']);
}
