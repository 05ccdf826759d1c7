import { quote } from '../errors/text.ts';
import type { KubeObject, ObjectKey } from './kube-object.ts';

/** A kind of object and where the server keeps it. Calls infer their result type from it. */
export interface Resource<T extends KubeObject = KubeObject> {
  /** `v1`, `apps/v1`, ... */
  readonly apiVersion: string;
  readonly kind: string;
  /** The name in URLs and RBAC rules, such as `deployments`. */
  readonly plural: string;
  readonly namespaced: boolean;
  /** Set by `metadataOf`. */
  readonly metadataOnly?: boolean | undefined;
  /** Carries `T` for the compiler. It is never set. */
  readonly objectType?: T;
}

/** A kind whose objects are in namespaces. */
export interface NamespacedResource<T extends KubeObject = KubeObject> extends Resource<T> {
  readonly namespaced: true;
}

/** The key of an object of this kind. Its namespace is a `string` if the kind is known to be namespaced. */
export type ResourceKey<Kind extends Resource> = Kind extends NamespacedResource
  ? ObjectKey & { namespace: string }
  : ObjectKey;

type Definition = Omit<Resource, 'objectType' | 'metadataOnly'>;

const BUILT_IN_GROUP =
  /^(|apps|autoscaling|batch|policy|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;
const API_VERSION = /^([a-z0-9]([a-z0-9.-]*[a-z0-9])?\/)?[a-z0-9][a-z0-9-]*$/;

/**
 * Describes a kind. A built-in kind gets its model's codec. Of a custom resource only `metadata` is converted,
 * so declare its other times as strings.
 *
 * @example
 * const Certificates = defineResource({
 *   apiVersion: 'cert-manager.io/v1',
 *   kind: 'Certificate',
 *   plural: 'certificates',
 *   namespaced: true,
 * });
 */
export function defineResource<T extends KubeObject = KubeObject>(
  definition: Definition & { readonly namespaced: true },
): NamespacedResource<T>;
export function defineResource<T extends KubeObject = KubeObject>(definition: Definition): Resource<T>;
export function defineResource(definition: Definition): Resource {
  checkResource(definition);
  const { apiVersion, kind, plural, namespaced } = definition;
  return Object.freeze({ apiVersion, kind, plural, namespaced });
}

/**
 * The same kind, of which `get`, `list` and `watch` fetch only `apiVersion`, `kind` and `metadata`. Use it to watch
 * Secrets, or many children, without holding their bodies. `patch` and `delete` work; `update` is refused.
 *
 * @example
 * const { items } = await client.list(metadataOf(Secrets), { namespace: 'shop' });
 */
export function metadataOf(resource: Resource): Resource {
  return Object.freeze({ ...defineResource(resource), metadataOnly: true });
}

export function checkResource(resource: Omit<Resource, 'objectType'>): void {
  if (typeof resource !== 'object' || resource === null) {
    throw new TypeError(
      `Expected a resource such as Pods, or one from defineResource, but got ${quote(resource)}.`,
    );
  }
  checkApiVersion(resource.apiVersion);
  checkField('kind', resource.kind, /^[A-Za-z][A-Za-z0-9-]*$/, 'Deployment');
  checkField('plural', resource.plural, /^[a-z][a-z0-9-]*$/, 'deployments');
  if (typeof resource.namespaced !== 'boolean') {
    throw new TypeError(`Set namespaced to true or false for ${resource.kind}.`);
  }
}

export function checkApiVersion(apiVersion: string): void {
  checkField('apiVersion', apiVersion, API_VERSION, 'apps/v1');
}

function checkField(field: string, value: unknown, pattern: RegExp, example: string): void {
  if (typeof value !== 'string' || !pattern.test(value)) {
    throw new TypeError(`A resource's ${field} must look like "${example}", but is ${quote(value)}.`);
  }
}

/** The group of an `apiVersion`: `apps` for `apps/v1`, and empty for `v1`. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** True for the groups that the API server itself serves, as opposed to CRDs and aggregated APIs. */
export function isBuiltIn(apiVersion: string): boolean {
  return BUILT_IN_GROUP.test(groupOf(apiVersion));
}
