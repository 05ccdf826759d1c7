import { defineResource, groupOf, type Resource } from '@keelson/core';
import { checkChoice, quote } from '@keelson/core/toolkit';
import type { V1LabelSelector, V1MatchCondition, V1UserInfo } from '@kubernetes/client-node';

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

/** Returns the reasons to deny a request. None allows it. On `DELETE`, `object` is the stored object. */
export type Validator<T> = (
  object: T,
  context: AdmissionContext<T>,
) => readonly string[] | undefined | void | Promise<readonly string[] | undefined | void>;

/** Edits the draft in place. The API server has filled in defaults, but has not validated the object yet. */
export type AdmissionMutator<T> = (draft: T, context: AdmissionContext<T>) => unknown;

/** Options of `validate`. */
export interface ValidateOptions {
  /** Tells several webhooks for one resource apart. */
  name?: string | undefined;
  /** Default: `CREATE` and `UPDATE`. */
  operations?: readonly Operation[] | undefined;
  /** Covers this subresource instead of the object itself. */
  subresource?: 'status' | 'ephemeralcontainers' | 'resize' | undefined;
  /** What the API server does if it gets no answer. Default `Fail`. A handler that fails denies in either case. */
  failurePolicy?: 'Fail' | 'Ignore' | undefined;
  /** How long the handler may take. Default 9,000; at most 29,000. */
  timeoutMs?: number | undefined;
  namespaceSelector?: V1LabelSelector | undefined;
  objectSelector?: V1LabelSelector | undefined;
  matchConditions?: readonly V1MatchCondition[] | undefined;
}

/** Options of `mutate`. */
export interface MutateOptions extends ValidateOptions {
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
  /** Throws if the resource has a schema that refuses the object. */
  checkSchema: (object: object) => void;
  timeoutMs: number;
  handler: (object: never, context: never) => unknown;
  options: ValidateOptions & Pick<MutateOptions, 'reinvocationPolicy'>;
}

const MAX_TIMEOUT_MS = 29_000;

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
  for (const operation of operations ?? []) {
    checkChoice('An operation', operation, ['CREATE', 'UPDATE', ...(type === 'validate' ? ['DELETE'] : [])]);
  }
  checkChoice('subresource', subresource, ['status', 'ephemeralcontainers', 'resize']);
  checkChoice('failurePolicy', failurePolicy, ['Fail', 'Ignore']);
  checkChoice('reinvocationPolicy', reinvocationPolicy, ['Never', 'IfNeeded']);
  const version = resource.apiVersion.replace(/.*\//, '');
  const fullName = [name, type, subresource, resource.plural, version, groupOf(resource.apiVersion)]
    .filter(Boolean)
    .join('.');
  const checkSchema = (object: object): void => void given.parse?.(object);
  return { type, name: fullName, path: `/${fullName}`, resource, checkSchema, timeoutMs, handler, options };
}
