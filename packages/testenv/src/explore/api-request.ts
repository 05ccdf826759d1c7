import { groupOf } from '@keelson/core';
import type { ProxiedRequest } from '../proxy/rules.ts';

/** Where an object is stored, or without a name its collection. Each part is as it stands in a URL. */
export interface Address {
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
}

/** A request in the terms of RBAC. */
export interface ApiRequest extends Address {
  readonly verb: string;
  readonly subresource?: string | undefined;
  readonly isDryRun: boolean;
  /** It fails with a conflict if someone else has changed the object. */
  readonly isGuarded: boolean;
}

/** An object as JSON, with its times as text. */
export interface WireObject {
  type?: unknown;
  propagationPolicy?: string;
  metadata?: {
    name?: string;
    namespace?: string;
    uid?: string;
    resourceVersion?: string;
    generation?: number;
    deletionTimestamp?: string;
    finalizers?: string[];
    ownerReferences?: { apiVersion: string; kind: string; uid: string; blockOwnerDeletion?: boolean }[];
  };
}

const PATH =
  /^\/(?:api|apis\/(?<group>[^/]+))\/(?<version>[^/]+)(?:\/namespaces\/(?<namespace>[^/]+)(?!\/(?:status|finalize)$))?\/(?<plural>[^/]+)(?:\/(?<name>[^/]+)(?:\/(?<subresource>[^/]+).*)?)?$/;

const WRITE_VERBS: Record<string, string> = { POST: 'create', PUT: 'update', PATCH: 'patch' };

/** Undefined for discovery and other paths that name no resource. */
export function parseRequest({
  method,
  path,
  query,
  watch,
  body,
}: Pick<ProxiedRequest, 'method' | 'path' | 'query' | 'watch' | 'body'>): ApiRequest | undefined {
  const { group, version, namespace, plural, name, subresource } = PATH.exec(path)?.groups ?? {};
  if (!version || !plural) return undefined;
  const readVerb = watch ? 'watch' : name ? 'get' : 'list';
  const verb =
    method === 'DELETE' ? (name ? 'delete' : 'deletecollection') : (WRITE_VERBS[method] ?? readVerb);
  const createdName = verb === 'create' ? parseObject(body)?.metadata?.name : undefined;
  return {
    apiVersion: group ? `${group}/${version}` : version,
    plural,
    namespace,
    name: name ?? (typeof createdName === 'string' ? encodeURIComponent(createdName) : undefined),
    subresource,
    verb,
    isDryRun: query['dryRun'] !== undefined,
    isGuarded: verb === 'update' || (verb !== 'create' && /[/"]resourceVersion"/.test(body)),
  };
}

/** Undefined for protobuf, YAML and plain text. */
export function parseObject(text: string): WireObject | undefined {
  try {
    return (JSON.parse(text) as WireObject | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export function pathOf({ apiVersion, namespace, plural, name }: Address): string {
  const root = apiVersion.includes('/') ? '/apis' : '/api';
  return [root, apiVersion, namespace && `namespaces/${namespace}`, plural, name].filter(Boolean).join('/');
}

export function isRead({ verb }: ApiRequest): boolean {
  return verb === 'get' || verb === 'list' || verb === 'watch';
}

export function isLease({ apiVersion, plural }: Address): boolean {
  return plural === 'leases' && groupOf(apiVersion) === 'coordination.k8s.io';
}

/** Events, Leases and access reviews say nothing about whether the operator did its job. */
export function isBookkeeping(address: Address): boolean {
  const group = groupOf(address.apiVersion);
  const isEvent = address.plural === 'events' && (group === '' || group === 'events.k8s.io');
  return isEvent || isLease(address) || /^auth(entic|oriz)ation\.k8s\.io$/.test(group);
}

/** A write that a fault is injected into. */
export function isWrite(request: ApiRequest): boolean {
  return !isRead(request) && !request.isDryRun && !isBookkeeping(request);
}
