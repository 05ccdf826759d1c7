/**
 * An object that a cache shares: changing it throws. Its arrays keep their ordinary type, though they are frozen
 * too, so that a `Frozen<V1Pod>` can be passed as a `V1Pod`.
 */
export type Frozen<T> = T extends Date
  ? T
  : T extends readonly (infer Item)[]
    ? Frozen<Item>[]
    : { readonly [Field in keyof T]: unknown extends T[Field] ? T[Field] : Frozen<T[Field]> };

/** Not recursive: whoever may write a custom resource could nest it deeply enough to overflow the stack. */
export function freeze(object: object): void {
  const pending = [object];
  for (let next; (next = pending.pop());) {
    if (Object.isFrozen(next)) continue;
    for (const value of Array.isArray(next) ? next : Object.values(next)) {
      if (typeof value === 'object' && value !== null) pending.push(value);
    }
    Object.freeze(next);
  }
}
