/**
 * An object that a cache shares: changing it throws. Its arrays keep their ordinary type, though they are frozen
 * too, so that a `Frozen<V1Pod>` goes wherever a `V1Pod` does.
 */
export type Frozen<T> = T extends Date
  ? T
  : T extends readonly (infer Item)[]
    ? Frozen<Item>[]
    : { readonly [Field in keyof T]: unknown extends T[Field] ? T[Field] : Frozen<T[Field]> };

export function freeze(value: unknown): void {
  if (typeof value !== 'object' || value === null) return;
  if (Array.isArray(value)) for (const item of value) freeze(item);
  else for (const field in value) freeze((value as Record<string, unknown>)[field]);
  Object.freeze(value);
}
