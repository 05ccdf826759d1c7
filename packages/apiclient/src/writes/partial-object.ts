import type { ObjectInput } from '@keelson/core';

/** `T` with every field optional, at any depth. Server-side apply takes only the fields that you own. */
export type PartialObject<T> = Optional<ObjectInput<T>>;

type Optional<T> = T extends Date | string | number | boolean
  ? T
  : T extends readonly (infer Item)[]
    ? readonly Optional<Item>[]
    : T extends object
      ? { readonly [Field in keyof T]?: Optional<T[Field]> | undefined }
      : T;
