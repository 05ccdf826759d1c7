import { KubeError, type TransportRequest } from '@keelson/core';
import type { Wire } from '../../wire.ts';
import type { DryRunGetter } from '../getters/getter.ts';
import { notAllowed } from '../api-errors.ts';
import type { Catalog } from './catalog.ts';

const VERSION_PATH = /^\/(?:api\/([^/]+)|apis\/([^/]+\/[^/]+))\/?$/;
const HEALTH_PATH = /^\/(healthz|livez|readyz)(\/|$)/;
const DESCRIPTION_PATH = /^\/(version|api|apis(\/[^/]+)?|openapi\/.+)\/?$/;

/** Answers a request that is about no object. Only paths that are known to have no effect reach the getter. */
export async function readPath(
  { method, path, query, signal }: TransportRequest,
  catalog: Catalog,
  getter: DryRunGetter | undefined,
): Promise<Wire | string> {
  const isHarmless = [VERSION_PATH, HEALTH_PATH, DESCRIPTION_PATH].some((pattern) => pattern.test(path));
  if (!isHarmless || (method !== 'GET' && method !== 'HEAD')) throw notAllowed(`${method} ${path}`);
  const [, coreVersion, apiVersion = coreVersion] = VERSION_PATH.exec(path) ?? [];
  if (apiVersion) return catalog.describe(apiVersion, signal);
  const text = await getter?.handlePath?.(query.size > 0 ? `${path}?${query.toString()}` : path, { signal });
  if (text !== undefined) return text;
  if (HEALTH_PATH.test(path)) return 'ok';
  throw new KubeError({
    code: 404,
    message: `Only a cluster can answer ${path}. Give the dry run a getter with handlePath.`,
  });
}
