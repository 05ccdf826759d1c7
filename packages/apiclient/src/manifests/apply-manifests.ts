import {
  CustomResourceDefinitions,
  defineResource,
  findCondition,
  getIfExists,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  Namespaces,
  type Resource,
  retry,
  toWire,
} from '@keelson/core';
import { checkClient, describeObject, printable, withDeadline } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { timedOut } from '../wait-timeout-error.ts';
import { apply, type ApplyOptions, guardApply } from '../writes/apply.ts';
import type { WriteResult } from '../writes/converge.ts';
import { toManifest } from '../writes/desired.ts';
import { loadManifests, type ManifestSource } from './load-manifests.ts';
import type { Manifest } from './parse-manifests.ts';

/** Options of `applyManifests`. `timeoutMs` is for each object. */
export interface ApplyManifestsOptions extends ApplyOptions {
  /** For objects of a namespaced kind that name no namespace. Without it, they are refused. */
  namespace?: string | undefined;
}

type Client = Pick<KubeClient, 'get' | 'patch' | 'resourceFor'>;

const NOT_SERVED = new Error('The kind is not served yet.');

const is =
  ({ apiVersion, kind }: Resource) =>
  (manifest: Manifest) =>
    manifest.kind === kind && manifest.apiVersion === apiVersion;
const isCrd = is(CustomResourceDefinitions);
const isNamespace = is(Namespaces);

/**
 * Applies objects of any kind on the server side, one at a time: CRDs, which it waits for until they are served, then
 * namespaces, then the rest in order. It resolves to what `apply` did for each, in that order. An unknown kind, an
 * object without a name, or a CRD that would lose stored data is refused before any write.
 * After a failure, call it again: it is idempotent.
 *
 * @example
 * await applyManifests(client, 'manifests', { fieldManager: 'my-installer', namespace: 'shop' });
 */
export async function applyManifests(
  client: Client,
  sources: ManifestSource | readonly ManifestSource[],
  options: ApplyManifestsOptions,
): Promise<WriteResult<KubeObject>[]> {
  checkClient(client);
  if (!options?.fieldManager)
    throw new TypeError('applyManifests needs { fieldManager }: pass the name of your installer.');
  const { namespace, ...applyOptions } = options;
  const manifests = await loadManifests(sources);
  const crds = manifests.filter(isCrd);
  const others = manifests.filter((manifest) => !isCrd(manifest) && !isNamespace(manifest));
  const known = [CustomResourceDefinitions, Namespaces, ...crds.flatMap(resourcesOf)] as Resource[];
  const steps = [];
  for (const manifest of [...crds, ...manifests.filter(isNamespace), ...others]) {
    let resource = known.find((candidate) => is(candidate)(manifest));
    if (!resource) known.push((resource = await client.resourceFor(manifest, { signal: options.signal })));
    steps.push({ resource, object: addressed(resource, manifest, namespace) });
  }
  // `apply` checks again, against the version that guards its write.
  for (const { resource, object } of options.allowDataLoss === true ? [] : steps.slice(0, crds.length)) {
    const live = await getIfExists(client, resource, keyOf(object), { signal: options.signal });
    await guardApply(client, resource, live && toWire(resource, live), toManifest(resource, object), options);
  }
  const results: WriteResult<KubeObject>[] = [];
  for (const { resource, object } of steps) {
    results.push(await apply(client, resource, object, applyOptions));
    // All CRDs are written before any is waited for, so that the server establishes them together.
    if (results.length === crds.length)
      for (const result of results) result.object = await untilServed(client, result.object, options);
  }
  return results;
}

/** What a CRD will serve. A malformed one gives nothing, so that the server can say what is wrong with it. */
function resourcesOf(crd: KubeObject): Resource[] {
  try {
    const { group, names, scope, versions } = (crd as V1CustomResourceDefinition).spec;
    return versions
      .filter(({ served }) => served)
      .map(({ name }) =>
        defineResource({ ...names, apiVersion: `${group}/${name}`, namespaced: scope === 'Namespaced' }),
      );
  } catch {
    return [];
  }
}

function addressed(resource: Resource, given: Manifest, fallback: string | undefined): KubeObject {
  const manifest = { ...given, status: undefined };
  const { namespace: own, ...metadata } = manifest.metadata ?? {};
  if (!metadata.name)
    throw new TypeError(`A ${resource.kind} among the manifests has no metadata.name. Give it one.`);
  if (!resource.namespaced) return { ...manifest, metadata };
  const namespace = own || fallback;
  if (namespace) return { ...manifest, metadata: { ...metadata, namespace } };
  throw new TypeError(
    `${describeObject(resource, keyOf(manifest))} has no namespace. Give it one, or pass { namespace }.`,
  );
}

/** Polls, since a watch would need more rights. Discovery lags behind the `Established` condition. */
function untilServed(
  client: Client,
  written: KubeObject,
  { signal, timeoutMs = 60_000 }: ApplyManifestsOptions,
): Promise<KubeObject> {
  const key = keyOf(written);
  const subject = describeObject(CustomResourceDefinitions, key);
  async function look(deadline: AbortSignal): Promise<KubeObject> {
    const crd = await client.get(CustomResourceDefinitions, key, { signal: deadline });
    const naming = findCondition(crd, 'NamesAccepted');
    if (naming?.status === 'False')
      throw new Error(printable(`The server rejected the names of ${key.name}: ${naming.message}`));
    if (findCondition(crd, 'Established')?.status !== 'True') throw NOT_SERVED;
    for (const resource of resourcesOf(crd)) await client.resourceFor(resource, { signal: deadline });
    return crd;
  }
  const onTimeout = (): never => {
    throw timedOut(`waiting for ${subject} to be served`, timeoutMs, undefined);
  };
  return withDeadline({ signal, timeoutMs, onTimeout }, (deadline) =>
    retry(() => look(deadline), {
      signal: deadline,
      backoff: { attempts: Infinity, initialMs: 10, maxMs: 500 },
      shouldRetry: (error) => error === NOT_SERVED || isNotFound(error) || isTransient(error),
    }),
  );
}
