/**
 * A `T` as programs hold it, and as the codec takes it: times as `Date`s or strings, either spelling of a renamed
 * field, quantities as numbers, read-only lists, and `undefined` for an optional field. Objects from a watch, from
 * YAML or from another library's models fit.
 */
export type ObjectInput<T> = T extends Date
  ? Date | string
  : T extends string | number | boolean | ((...args: never[]) => unknown)
    ? T
    : T extends readonly (infer Item)[]
      ? readonly ObjectInput<Item>[]
      : T extends object
        ? { [Field in keyof T as Field | WireName<T, Field>]: FieldInput<T, Field> }
        : T;

type FieldInput<T, Field extends keyof T> =
  | ObjectInput<T[Field]>
  | (undefined extends T[Field] ? undefined : never)
  | (Field extends QuantityField ? AsNumbers<T[Field]> : never);

/** client-node types a quantity as a string, so only the name of its field tells it from other text. */
type QuantityField =
  | 'limits'
  | 'requests'
  | 'overhead'
  | 'sizeLimit'
  | 'divisor'
  | 'capacity'
  | 'allocatable'
  | 'allocatedResources'
  | 'hard'
  | 'used'
  | 'min'
  | 'max'
  | '_default'
  | 'defaultRequest'
  | 'maxLimitRequestRatio'
  | 'averageValue';

type AsNumbers<T> = string extends T
  ? number
  : T extends Record<string, string>
    ? string extends keyof T
      ? Readonly<Record<string, string | number>>
      : never
    : never;

/** The server's name for a field that client-node's models rename. */
type WireName<T, Field> =
  Field extends `_${infer Name extends 'from' | 'default' | 'enum' | 'int' | 'continue'}`
    ? Name
    : 'x_kubernetes_validations' extends keyof T
      ? Field extends 'ref' | 'schema'
        ? `$${Field}`
        : Dashed<Field>
      : never;

type Dashed<Name> = Name extends `${infer Head}_${infer Rest}` ? `${Head}-${Dashed<Rest> & string}` : Name;
