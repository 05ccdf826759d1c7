import {
  type Address,
  type ApiRequest,
  isLease,
  isRead,
  isWrite,
  parseObject,
  pathOf,
} from './api-request.ts';

/** Stands for the namespace of a run, in whatever is compared between runs. */
export const ANY_NAMESPACE = '<namespace>';

/** What one party, the operator or the scenario, has touched during a run. */
export class Footprint {
  readonly #namespace: string;
  readonly #written = new Map<string, Address>();
  readonly #created = new Map<string, Address>();
  readonly #collections = new Map<string, Address>();

  constructor(namespace: string) {
    this.#namespace = namespace;
  }

  /** The collections of the run's namespace that it wrote to, and the single objects elsewhere. */
  get written(): Address[] {
    return [...this.#written.values()];
  }

  get created(): Address[] {
    return [...this.#created.values()];
  }

  get leases(): Address[] {
    return this.created.filter(isLease);
  }

  /** What must go so that the next run starts afresh. Outside the namespace, that is only what this run created. */
  get leftovers(): Address[] {
    const elsewhere = this.created.filter(({ namespace }) => namespace !== this.#namespace);
    return [...this.#collections.values(), ...elsewhere];
  }

  record(request: ApiRequest, status: number, body: string): void {
    if (request.isDryRun || status >= 300) return;
    const { apiVersion, plural, namespace, subresource } = request;
    const collection = { apiVersion, plural, namespace };
    const isInside = namespace === this.#namespace;
    // The server answers reviews with 201 too, but stores nothing and so gives no UID.
    const stored = status === 201 && !subresource ? parseObject(body)?.metadata : undefined;
    const object = { ...collection, name: stored?.name ? encodeURIComponent(stored.name) : request.name };
    if (stored?.uid) this.#created.set(pathOf(object), object);
    if (isInside && (isRead(request) || isWrite(request)))
      this.#collections.set(pathOf(collection), collection);
    if (!isWrite(request)) return;
    if (isInside) this.#written.set(pathOf(collection), collection);
    else if (object.name) this.#written.set(pathOf(object), object);
  }
}

/** The address in another run that corresponds to this one. */
export function moveAddress(address: Address, from: string, to: string): Address {
  return {
    ...address,
    namespace: address.namespace?.replaceAll(from, to),
    name: address.name?.replaceAll(from, to),
  };
}
