import type { V1APIResourceList } from '@kubernetes/client-node';
import { untilAborted } from '../async/sleep.ts';
import { KubeError } from '../errors/kube-error.ts';
import { isNotFound } from '../errors/predicates.ts';
import { quote } from '../errors/text.ts';
import { checkApiVersion, defineResource, type Resource } from '../objects/resource.ts';
import type { CallOptions } from './kube-client.ts';
import { apiPath } from './paths.ts';
import { type Call, parseObject, type Requester } from './requester.ts';

/** Remembers kinds that were found. A miss asks again, since a CRD may have arrived. */
export class Discovery {
  readonly #requester: Requester;
  readonly #known = new Map<string, Resource>();
  readonly #running = new Map<string, Promise<void>>();

  constructor(requester: Requester) {
    this.#requester = requester;
  }

  async find(apiVersion: string, kind: string, { signal, ...options }: CallOptions): Promise<Resource> {
    checkApiVersion(apiVersion);
    signal?.throwIfAborted();
    const key = `${apiVersion}/${kind}`;
    if (!this.#known.has(key)) {
      // Callers share the request, so none of their signals may cancel it.
      const running =
        this.#running.get(apiVersion) ??
        this.#load(apiVersion, options).finally(() => this.#running.delete(apiVersion));
      this.#running.set(apiVersion, running);
      await untilAborted(running, signal);
    }
    const resource = this.#known.get(key);
    if (resource) return resource;
    throw new KubeError({
      code: 404,
      message: `The server does not serve the kind ${quote(kind)} in ${apiVersion}. Check the spelling, or install its CRD.`,
    });
  }

  async #load(apiVersion: string, options: CallOptions): Promise<void> {
    const call: Call = { method: 'GET', path: apiPath(apiVersion) };
    try {
      const { body } = await this.#requester.send(call, options);
      for (const { name: plural, kind, namespaced } of (parseObject(body, call) as V1APIResourceList)
        .resources ?? []) {
        if (plural.includes('/')) continue;
        this.#known.set(`${apiVersion}/${kind}`, defineResource({ apiVersion, kind, plural, namespaced }));
      }
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
  }
}
