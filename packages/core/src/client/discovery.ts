import type { V1APIResourceList } from '@kubernetes/client-node';
import { untilAborted } from '../async/sleep.ts';
import { KubeError } from '../errors/kube-error.ts';
import { quote } from '../errors/text.ts';
import { checkApiVersion, defineResource, isBuiltIn, type Resource } from '../objects/resource.ts';
import { unlessNotFound } from './get-if-exists.ts';
import type { CallOptions } from './kube-client.ts';
import { apiPath } from './paths.ts';
import { type Call, parseObject, type Requester } from './requester.ts';

/** Remembers built-in kinds. It asks again for any other, since CRDs come and go. */
export class Discovery {
  readonly #requester: Requester;
  readonly #known = new Map<string, Resource[]>();
  readonly #running = new Map<string, Promise<Resource[]>>();

  constructor(requester: Requester) {
    this.#requester = requester;
  }

  async find(apiVersion: string, kind: string, { signal, ...options }: CallOptions): Promise<Resource> {
    checkApiVersion(apiVersion);
    signal?.throwIfAborted();
    const named = (served: Resource[] = []): Resource | undefined => served.find((one) => one.kind === kind);
    let resource = named(this.#known.get(apiVersion));
    if (!resource) {
      // Callers share the request, so none of their signals may cancel it.
      const running =
        this.#running.get(apiVersion) ??
        this.#load(apiVersion, options).finally(() => this.#running.delete(apiVersion));
      this.#running.set(apiVersion, running);
      resource = named(await untilAborted(running, signal));
    }
    if (resource) return resource;
    throw new KubeError({
      code: 404,
      message: `The server does not serve the kind ${quote(kind)} in ${apiVersion}. Check the spelling, or install its CRD.`,
    });
  }

  async #load(apiVersion: string, options: CallOptions): Promise<Resource[]> {
    const call: Call = { method: 'GET', path: apiPath(apiVersion) };
    const reply = await unlessNotFound(this.#requester.send(call, options));
    const served = ((reply && (parseObject(reply.body, call) as V1APIResourceList).resources) ?? [])
      .filter(({ name }) => !name.includes('/'))
      .map(({ name: plural, kind, namespaced }) => defineResource({ apiVersion, kind, plural, namespaced }));
    if (isBuiltIn(apiVersion)) this.#known.set(apiVersion, served);
    return served;
  }
}
