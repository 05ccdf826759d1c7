/** `T` with every field optional, at any depth. Server-side apply takes only the fields that you own. */
export type PartialObject<T> = T extends Date | string | number | boolean
  ? T
  : T extends readonly (infer Item)[]
    ? readonly PartialObject<Item>[]
    : T extends object
      ? { readonly [Field in keyof T]?: PartialObject<T[Field]> | undefined }
      : T;
