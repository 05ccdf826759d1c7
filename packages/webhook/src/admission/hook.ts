import { defineResource, groupOf, type Resource } from '@keelson/core';
import { checkChoice, quote } from '@keelson/core/toolkit';
import type {
  V1Eviction,
  V1LabelSelector,
  V1MatchCondition,
  V1Scale,
  V1UserInfo,
} from '@kubernetes/client-node';

/** What a request does to its object. */
export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';

/** What a handler knows of a request, besides the object. */
export interface AdmissionContext<T> {
  readonly operation: Operation;
  /** The stored object, on `UPDATE` and `DELETE`. */
  readonly oldObject: T | undefined;
  /** The request's namespace, for a namespaced kind. */
  readonly namespace: string | undefined;
  /** If true, nothing is stored, and the handler must change nothing elsewhere. */
  readonly dryRun: boolean;
  readonly userInfo: V1UserInfo;
  /** Aborts when the handler runs out of time, and when the server stops. */
  readonly signal: AbortSignal;
  /** Shows a warning to the client, whether or not the request is allowed. */
  readonly warn: (message: string) => void;
}

type Problems = readonly string[] | { retryLater: string } | undefined | void;

/**
 * Returns the reasons to deny a request. None allows it. `{ retryLater: reason }` denies it with a 429, which
 * drainers retry. On `DELETE`, `object` is the stored object.
 */
export type Validator<T> = (object: T, context: AdmissionContext<T>) => Problems | Promise<Problems>;

export type Subresource = 'status' | 'ephemeralcontainers' | 'resize' | 'scale' | 'eviction';

/** What a handler gets: two subresources have a kind of their own. */
export type Reviewed<T, S> = S extends 'eviction' ? V1Eviction : S extends 'scale' ? V1Scale : T;

/** Edits the draft in place. The API server has filled in defaults, but has not validated the object yet. */
export type AdmissionMutator<T> = (draft: T, context: AdmissionContext<T>) => unknown;

/** Options of `validate`. */
export interface ValidateOptions<S = Subresource> {
  /** Tells several webhooks for one resource apart. */
  name?: string | undefined;
  /** Default: `CREATE` and `UPDATE`, or the one that a subresource has. */
  operations?: readonly Operation[] | undefined;
  /** Covers this subresource instead of the object itself. The handler gets an Eviction or a Scale for those two. */
  subresource?: S | undefined;
  /** Also covers `kube-system` and `kube-node-lease`, whose workloads then depend on this server. */
  systemNamespaces?: boolean | undefined;
  /** What the API server does if it gets no answer. Default `Fail`. A handler that fails denies in either case. */
  failurePolicy?: 'Fail' | 'Ignore' | undefined;
  /** How long the handler may take. Default 9,000; at most 29,000. */
  timeoutMs?: number | undefined;
  namespaceSelector?: V1LabelSelector | undefined;
  objectSelector?: V1LabelSelector | undefined;
  matchConditions?: readonly V1MatchCondition[] | undefined;
}

/** Options of `mutate`. */
export interface MutateOptions<S = Subresource> extends ValidateOptions<S> {
  /** Default: as for a validator, but only `CREATE` for Pods and Jobs, whose pod spec cannot change. */
  operations?: readonly ('CREATE' | 'UPDATE')[] | undefined;
  /** `IfNeeded` calls the mutator again if a later webhook changes the object. Default `Never`. */
  reinvocationPolicy?: 'Never' | 'IfNeeded' | undefined;
}

/** One admission webhook. */
export interface Hook {
  type: 'validate' | 'mutate';
  name: string;
  path: string;
  resource: Resource;
  /** The kind of the object in a review. */
  reviewed: Resource;
  operations: readonly Operation[];
  /** Throws if the resource has a schema that refuses the object. */
  checkSchema: (object: object) => void;
  timeoutMs: number;
  handler: (object: never, context: never) => unknown;
  options: ValidateOptions & Pick<MutateOptions, 'reinvocationPolicy'>;
}

const MAX_TIMEOUT_MS = 29_000;
const OWN_KINDS: Partial<Record<Subresource, Pick<Resource, 'apiVersion' | 'kind'>>> = {
  eviction: { apiVersion: 'policy/v1', kind: 'Eviction' },
  scale: { apiVersion: 'autoscaling/v1', kind: 'Scale' },
};

export function createHook(
  type: Hook['type'],
  given: Resource & { parse?: (object: object) => unknown },
  handler: Hook['handler'],
  options: Hook['options'],
): Hook {
  if (typeof given?.apiVersion !== 'string') {
    throw new TypeError(`${type} needs a resource such as Pods, but got ${quote(given)}.`);
  }
  const resource = defineResource(given);
  const { name, operations, subresource, failurePolicy, reinvocationPolicy, timeoutMs = 9000 } = options;
  if (typeof handler !== 'function')
    throw new TypeError(`${type} needs a function, but got ${quote(handler)}.`);
  if (
    name !== undefined &&
    !(typeof name === 'string' && /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name))
  ) {
    throw new TypeError(`A webhook's name must look like "image-policy", but is ${quote(name)}.`);
  }
  if (!(typeof timeoutMs === 'number' && timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS)) {
    throw new RangeError(
      `timeoutMs must be above 0 and at most ${MAX_TIMEOUT_MS}, but is ${quote(timeoutMs)}.`,
    );
  }
  if (operations !== undefined && !(Array.isArray(operations) && operations.length > 0)) {
    throw new TypeError('operations must be a list with at least one entry, such as ["CREATE"].');
  }
  checkChoice('subresource', subresource, ['status', 'ephemeralcontainers', 'resize', 'scale', 'eviction']);
  // The API server accepts a rule that can never match, and the handler would then miss every request.
  const writes: Operation[] = subresource
    ? [subresource === 'eviction' ? 'CREATE' : 'UPDATE']
    : ['CREATE', 'UPDATE'];
  for (const operation of operations ?? []) {
    checkChoice('An operation', operation, [
      ...writes,
      ...(type === 'validate' && !subresource ? ['DELETE'] : []),
    ]);
  }
  const typeName = `${resource.apiVersion} ${resource.kind}`;
  if (subresource === 'eviction' && typeName !== 'v1 Pod') {
    throw new TypeError(`Only Pods have the subresource "eviction", but the resource is ${resource.kind}.`);
  }
  const ownKind = subresource && OWN_KINDS[subresource];
  if (ownKind && options.objectSelector) {
    throw new TypeError(
      `objectSelector cannot select a ${subresource} request, which has no labels. Read the ${resource.kind} in the handler.`,
    );
  }
  checkChoice('failurePolicy', failurePolicy, ['Fail', 'Ignore']);
  checkChoice('reinvocationPolicy', reinvocationPolicy, ['Never', 'IfNeeded']);
  const version = resource.apiVersion.replace(/.*\//, '');
  const fullName = [name, type, subresource, resource.plural, version, groupOf(resource.apiVersion)]
    .filter(Boolean)
    .join('.');
  const isFixed = type === 'mutate' && !subresource && ['v1 Pod', 'batch/v1 Job'].includes(typeName);
  return {
    type,
    name: fullName,
    path: `/${fullName}`,
    resource,
    reviewed: { ...resource, ...ownKind },
    operations: operations ?? (isFixed ? ['CREATE'] : writes),
    checkSchema: (object) => (ownKind ? undefined : void given.parse?.(object)),
    timeoutMs,
    handler,
    options,
  };
}
