/**
 * A `T` whose optional metadata may also be `undefined`, as the namespace of an `ObjectKey` is. It differs from `T`
 * only under `exactOptionalPropertyTypes`.
 */
export type ObjectInput<T> = {
  [Field in keyof T]: Field extends 'metadata' ? OrUndefined<T[Field]> : T[Field];
};

type OrUndefined<T> = { [Field in keyof T]: T[Field] | (undefined extends T[Field] ? undefined : never) };
