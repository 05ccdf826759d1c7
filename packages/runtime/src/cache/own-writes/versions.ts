const ORDERED = /^[1-9]\d*$/;

/** The API server's versions of one resource are numbers that grow. Those of some aggregated APIs are not. */
export function isOrdered(version: string): boolean {
  return ORDERED.test(version);
}

/** True if `version` is known to be `target` or a later one. */
export function hasReached(version: string | undefined, target: string): boolean {
  if (version === target) return true;
  if (version === undefined || !isOrdered(version) || !isOrdered(target)) return false;
  return version.length === target.length ? version > target : version.length > target.length;
}
