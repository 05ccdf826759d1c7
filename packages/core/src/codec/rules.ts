/** How one field differs between the wire and client-node's model. */
export interface FieldRule {
  /** The model's name for the field, where it is not the wire's. */
  readonly as?: string;
  /** `time`, `microtime` or a model's name. It applies to each element of an array. */
  readonly type?: string;
  /** The field is a map, and `type` applies to its values. */
  readonly map?: true;
  /** Both spellings are written, but the field is read as it comes. */
  readonly writeOnly?: true;
}

/** Rules by wire name. A field without one passes through untouched. */
export type ModelRules = Readonly<Record<string, FieldRule>>;
