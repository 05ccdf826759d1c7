import { isDeepStrictEqual } from 'node:util';
import { groupOf, type KubeClient } from '@keelson/core';
import type { V1PolicyRule } from '@kubernetes/client-node';
import type { Address, ApiRequest, WireObject } from './api-request.ts';

const VERBS = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'];

/** Collects the permissions that the server checks for the operator's requests. */
export class LeastRules {
  /** By group, then by resource. */
  readonly #verbs = new Map<string, Map<string, Set<string>>>();
  readonly #client: Pick<KubeClient, 'resourceFor'>;

  constructor(client: Pick<KubeClient, 'resourceFor'>) {
    this.#client = client;
  }

  addRequest(request: ApiRequest): void {
    this.#add(request, request.verb, request.subresource);
  }

  /** The permissions that a successful write needs besides its own verb. `before` is undefined if it created the object. */
  async addImplied(
    request: ApiRequest,
    before: WireObject | undefined,
    after: WireObject | undefined,
  ): Promise<void> {
    if (!before) this.#add(request, 'create');
    // The rest is asked for by the OwnerReferencesPermissionEnforcement admission plugin.
    const [old = [], owners = []] = [before, after].map((object) => object?.metadata?.ownerReferences);
    if (before && !isDeepStrictEqual(old, owners)) this.#add(request, 'delete');
    for (const owner of owners) {
      if (
        !owner.blockOwnerDeletion ||
        old.some((known) => known.uid === owner.uid && known.blockOwnerDeletion)
      )
        continue;
      // An owner of a kind that is not served needs no permission.
      const resource = await this.#client.resourceFor(owner).catch(() => undefined);
      if (resource) this.#add(resource, 'update', 'finalizers');
    }
  }

  /** Sorted, with one rule for the resources of a group that share their verbs. */
  toRules(): V1PolicyRule[] {
    const rules = new Map<string, V1PolicyRule & { resources: string[] }>();
    for (const [group, resources] of sorted(this.#verbs)) {
      for (const [resource, used] of sorted(resources)) {
        const verbs = VERBS.filter((verb) => used.has(verb));
        const key = `${group} ${verbs.join()}`;
        const rule = rules.get(key) ?? { apiGroups: [group], resources: [], verbs };
        rules.set(key, rule);
        rule.resources.push(resource);
      }
    }
    return [...rules.values()];
  }

  #add({ apiVersion, plural }: Address, verb: string, subresource?: string): void {
    const resources = this.#verbs.get(groupOf(apiVersion)) ?? new Map<string, Set<string>>();
    this.#verbs.set(groupOf(apiVersion), resources);
    const resource = subresource ? `${plural}/${subresource}` : plural;
    resources.set(resource, (resources.get(resource) ?? new Set<string>()).add(verb));
  }
}

function sorted<T>(map: ReadonlyMap<string, T>): [string, T][] {
  return [...map].sort(([a], [b]) => (a < b ? -1 : 1));
}
