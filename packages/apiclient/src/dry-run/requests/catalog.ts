import * as core from '@keelson/core';
import {
  CustomResourceDefinitions,
  defineResource,
  isNotFound,
  KubeError,
  type Resource,
} from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { isSameKind, type Kind } from '../../identity.ts';
import { listAt, textAt, valueAt, type Wire } from '../../wire.ts';
import type { DryRunGetter } from '../getters/getter.ts';
import type { Store } from '../state/store.ts';
import type { Route } from './route.ts';

/** Tells which kind a path is about: a built-in one, one that a call has named, a simulated CRD's or the getter's. */
export class Catalog {
  readonly #known = new Map<string, Resource>();
  readonly #store: Store;
  readonly #getter: DryRunGetter | undefined;

  constructor(store: Store, getter: DryRunGetter | undefined) {
    this.#store = store;
    this.#getter = getter;
    for (const value of Object.values(core))
      if (typeof value === 'object' && 'plural' in value) this.learn(value);
  }

  learn(resource: Resource): void {
    // A bad resource is for the client to refuse, with its own clear words.
    if (!resource?.plural) return;
    // A write must see the whole object, so only the client trims what was asked for through `metadataOf`.
    const { metadataOnly, ...whole } = resource;
    this.#known.set(`${resource.apiVersion}/${resource.plural}`, metadataOnly ? whole : resource);
  }

  findKind(kind: Kind): Resource | undefined {
    return [...this.#known.values()].find((resource) => isSameKind(resource, kind));
  }

  async find(
    { apiVersion, plural, namespace, subresource }: Route,
    body: unknown,
    signal: AbortSignal,
  ): Promise<Resource> {
    const known =
      this.#known.get(`${apiVersion}/${plural}`) ??
      (await this.#discover(apiVersion, signal)).resources.find((resource) => resource.plural === plural);
    const kind = subresource ? undefined : textAt(body, 'kind');
    const resource =
      known ??
      (kind &&
        kind !== 'DeleteOptions' &&
        defineResource({ apiVersion, kind, plural, namespaced: !!namespace }));
    if (!resource) {
      throw new KubeError({
        code: 404,
        message: `The dry run does not know the resource ${quote(plural)} in ${apiVersion}. Pass the resource in the option "resources".`,
      });
    }
    this.learn(resource);
    return resource;
  }

  /** The discovery document of one API version: the getter's, with the simulated kinds added. */
  async describe(apiVersion: string, signal: AbortSignal): Promise<Wire> {
    const { served, resources } = await this.#discover(apiVersion, signal);
    const names = new Set(served.map((entry) => textAt(entry, 'name')));
    const added = resources
      .filter(({ plural }) => !names.has(plural))
      .map(({ plural, kind, namespaced }) => ({
        name: plural,
        singularName: kind.toLowerCase(),
        kind,
        namespaced,
        verbs: [],
      }));
    return {
      apiVersion: 'v1',
      kind: 'APIResourceList',
      groupVersion: apiVersion,
      resources: [...served, ...added],
    };
  }

  async #discover(
    apiVersion: string,
    signal: AbortSignal,
  ): Promise<{ served: unknown[]; resources: Resource[] }> {
    const served = await this.#askGetter(apiVersion, signal);
    const all = [
      // Where a server answers, a kind that it lacks stays unknown, whoever has named it.
      ...(served?.flatMap((entry) => resourceOfEntry(apiVersion, entry)) ?? this.#known.values()),
      ...this.#store.objectsOf(CustomResourceDefinitions).flatMap(resourcesOfCrd),
    ];
    const inVersion = all.filter((resource) => resource.apiVersion === apiVersion);
    return {
      served: served ?? [],
      resources: [...new Map(inVersion.map((one) => [one.plural, one])).values()],
    };
  }

  async #askGetter(apiVersion: string, signal: AbortSignal): Promise<unknown[] | undefined> {
    try {
      const text = await this.#getter?.handlePath?.(
        `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`,
        { signal },
      );
      return text === undefined ? undefined : listAt(JSON.parse(text), 'resources');
    } catch (error) {
      if (isNotFound(error)) return [];
      throw error;
    }
  }
}

function resourceOfEntry(apiVersion: string, entry: unknown): Resource[] {
  const [plural, kind] = [textAt(entry, 'name'), textAt(entry, 'kind')];
  if (!plural || !kind || plural.includes('/')) return [];
  return [{ apiVersion, kind, plural, namespaced: valueAt(entry, 'namespaced') === true }];
}

function resourcesOfCrd({ spec }: Wire): Resource[] {
  const [plural, kind] = [textAt(spec, 'names', 'plural'), textAt(spec, 'names', 'kind')];
  if (!plural || !kind) return [];
  return listAt(spec, 'versions').map((version) => ({
    apiVersion: `${textAt(spec, 'group')}/${textAt(version, 'name')}`,
    kind,
    plural,
    namespaced: textAt(spec, 'scope') === 'Namespaced',
  }));
}
