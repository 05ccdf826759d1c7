import { isRecord } from '../objects/json.ts';
import { asKubeError, GATEWAY_NOT_FOUND } from './kube-error.ts';

const TRANSIENT_NETWORK_CODE =
  /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|EAI_AGAIN|EAGAIN|ENOTFOUND|EADDRNOTAVAIL|ERR_STREAM_PREMATURE_CLOSE|UND_ERR_(SOCKET|\w+_TIMEOUT))$/;
// The server answers these mistakes with a bare 500, and only the message tells them from an outage.
const PERMANENT_500 =
  /more than one PodDisruptionBudget|resourceVersion should not be set|request is too large|message larger than max|failed to create typed (patch|live) object|failed to create manager for existing fields/;

/** The API server says that the object, its namespace or its kind does not exist. False for a gateway's 404. */
export function isNotFound(error: unknown): boolean {
  const apiError = asKubeError(error);
  return apiError?.code === 404 && apiError.reason !== GATEWAY_NOT_FOUND;
}

/** An object of that name already exists. It may be terminating. */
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
 * nonetheless, so retry only one that is idempotent. A disruption budget's 429 is an answer, not a fault.
 */
export function isTransient(error: unknown): boolean {
  const apiError = asKubeError(error);
  if (!apiError) {
    // kubernetes-fluent-client throws a made-up 400, with the real error as `e`.
    const thrown = isRecord(error) && error['ok'] === false ? error['e'] : error;
    return isNetworkFault(thrown) || (isRecord(thrown) && isNetworkFault(thrown['cause']));
  }
  if (apiError.reason === GATEWAY_NOT_FOUND) return true;
  if (apiError.code === 429) return !hasCause(apiError, 'DisruptionBudget');
  if (apiError.code === 500) return !PERMANENT_500.test(apiError.serverMessage);
  return [408, 502, 503, 504].includes(apiError.code);
}

/** The reply is not what an API server sends. */
export function isBadReply(error: unknown): boolean {
  return isRecord(error) && error['code'] === 'EBADREPLY';
}

function isNetworkFault(error: unknown): boolean {
  return isRecord(error) && typeof error['code'] === 'string' && TRANSIENT_NETWORK_CODE.test(error['code']);
}
