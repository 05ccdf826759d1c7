import { isDeepStrictEqual } from 'node:util';
import { isRecord, messageOf } from '@keelson/core/toolkit';
import { type JsonSchema, refuse, UNSUPPORTED, DROPPED_MARKER } from './json-schema.ts';
import { RULE_PREFIX } from './markers.ts';
import { findDroppedMarker, type ZodSchema } from './zod-markers.ts';

/**
 * A Standard Schema that can describe itself as JSON Schema: zod 4.2 or later, ArkType, or Valibot
 * through `toStandardJsonSchema`.
 */
export interface Schema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly vendor: string;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly validate: (value: unknown) => unknown;
    readonly jsonSchema: {
      readonly input: (options: {
        readonly target: 'draft-2020-12';
        readonly libraryOptions?: Record<string, unknown> | undefined;
      }) => Record<string, unknown>;
    };
  };
}

interface ZodDefinition {
  type: string;
  coerce?: boolean;
  defaultValue?: unknown;
  innerType?: Schema;
  checks?: { _zod: { def: ZodDefinition } }[];
  check?: string;
  format?: string;
  pattern?: RegExp;
  hostname?: RegExp;
  protocol?: RegExp;
  fn?: (...values: unknown[]) => unknown;
}

const ZOD_NON_JSON = /^(bigint|date|map|set|symbol|undefined|void|nan|function|promise|file)$/;
const ZOD_CODE = /^(transform|pipe|custom|catch|success)$/;
const ZOD_DECLARATIVE_CHECK =
  /^(less_than|greater_than|multiple_of|number_format|m(in|ax)_length|length_equals|string_format|describe|meta)$/;
const USE_A_RULE = 'Use a CEL rule() or a webhook';

const INVALID_DEFAULT = 'its default does not pass its own schema. Change one of them';

/** `z.custom<T>()` has a check that does not look at the value. */
function isOnlyAType(check: ZodDefinition['fn']): boolean {
  return check?.length === 0 && check() === true;
}

function isInvalid(schema: Schema | undefined, value: unknown): boolean {
  return (schema?.['~standard'].validate(value) as Validation | undefined)?.issues !== undefined;
}

function explainDroppedMarker(schema: ZodSchema): string | undefined {
  const key = findDroppedMarker(schema);
  if (key === undefined) return undefined;
  const marker = key.startsWith(RULE_PREFIX)
    ? `rule(${JSON.stringify(key.slice(RULE_PREFIX.length))})`
    : 'immutable()';
  return `it extends an object that has ${marker}, and zod drops that marker. Add it again. If it should not apply, use z.object() with the fields in another order`;
}

function findZodProblem(definition: ZodDefinition): string | undefined {
  const { type, coerce, checks = [] } = definition;
  if (type === 'custom' && checks.length === 0 && isOnlyAType(definition.fn)) return undefined;
  if (ZOD_NON_JSON.test(type)) return `JSON has no ${type} type. Use a string, number, array or object`;
  if (ZOD_CODE.test(type) || coerce) {
    return `the API server cannot run zod's ${coerce ? 'coerce' : type}. ${USE_A_RULE}`;
  }
  // The property is a getter that calls a default given as a function.
  const [first, second] = [definition.defaultValue, definition.defaultValue];
  if (!isDeepStrictEqual(first, second)) return 'its default is not constant. Set it in a mutating webhook';
  if (first !== undefined && first !== null && isInvalid(definition.innerType, first)) return INVALID_DEFAULT;
  for (const check of [definition, ...checks.map(({ _zod }) => _zod.def)]) {
    if (check.check && !ZOD_DECLARATIVE_CHECK.test(check.check)) {
      return `the API server cannot run code such as refine() or trim(). ${USE_A_RULE}`;
    }
    const { flags = '', source = '' } = check.pattern ?? {};
    if (/[imsvy]/.test(flags))
      return 'a pattern cannot have the flags i, m, s, v or y. Write it without them';
    if (!flags.includes('u') && /\\[pPu]\{/.test(source.replaceAll('\\\\', ''))) {
      return String.raw`without the u flag, JavaScript reads \p{...} and \u{...} as plain text. Add the flag`;
    }
    if (check.hostname || check.protocol || (check.fn && !check.pattern)) {
      return `the API server does not check this ${check.format} format. Use a pattern`;
    }
  }
  return undefined;
}

interface ValibotNode {
  jsonSchema: JsonSchema;
  errors?: string[];
  valibotSchema?: { type: string; wrapped?: Schema; check?: ZodDefinition['fn'] };
}

function markValibotErrors({ jsonSchema, errors, valibotSchema }: ValibotNode): unknown {
  if (valibotSchema?.type === 'custom' && isOnlyAType(valibotSchema.check)) return jsonSchema;
  if (errors) return { ...jsonSchema, [UNSUPPORTED]: `${errors.join(' ')} ${USE_A_RULE}` };
  const fallback = jsonSchema.default ?? undefined;
  return fallback !== undefined && isInvalid(valibotSchema?.wrapped, fallback)
    ? { ...jsonSchema, [UNSUPPORTED]: INVALID_DEFAULT }
    : undefined;
}

// Left alone, a library drops what JSON Schema cannot say, or throws without a path. These options make it
// mark the place instead.
const LIBRARY_OPTIONS = new Map<string, Record<string, unknown>>([
  [
    'zod',
    {
      unrepresentable: 'any',
      override(node: { zodSchema: ZodSchema & { _zod: { def: ZodDefinition } }; jsonSchema: JsonSchema }) {
        const problem = findZodProblem(node.zodSchema._zod.def);
        // A schema inherits the result of the one that `.meta()` was called on, which may lack a marker that it has.
        const dropped = explainDroppedMarker(node.zodSchema);
        if (node.zodSchema._zod.def.shape) node.jsonSchema[DROPPED_MARKER] = dropped;
        if (problem) node.jsonSchema[UNSUPPORTED] = problem;
      },
    },
  ],
  ['valibot', { typeMode: 'ignore', overrideSchema: markValibotErrors, overrideAction: markValibotErrors }],
  [
    'arktype',
    {
      fallback: ({ base, code }: { base: JsonSchema; code: string }) => ({
        ...base,
        [UNSUPPORTED]: `the API server cannot check an ArkType ${code}. ${USE_A_RULE}`,
      }),
    },
  ],
]);

export function checkSchema(name: string, schema: Schema): void {
  if (typeof schema?.['~standard']?.jsonSchema?.input !== 'function') {
    throw new TypeError(
      `${name} must be a Standard Schema that supports JSON Schema. Use zod 4.2 or later, ArkType, or Valibot's toStandardJsonSchema().`,
    );
  }
}

/** The JSON Schema of what may be written. */
export function jsonSchemaOf(schema: Schema, path: string): JsonSchema {
  const { vendor, jsonSchema } = schema['~standard'];
  const libraryOptions = LIBRARY_OPTIONS.get(vendor);
  try {
    // ArkType's standard method leaves morphs out before it converts. Its own method reports them.
    if (vendor === 'arktype' && 'toJsonSchema' in schema && typeof schema.toJsonSchema === 'function') {
      return schema.toJsonSchema(libraryOptions);
    }
    return jsonSchema.input({ target: 'draft-2020-12', libraryOptions });
  } catch (error) {
    return refuse(path, `${vendor} could not describe it: ${messageOf(error)}`, error);
  }
}

interface Validation {
  value?: unknown;
  issues?: { message: string; path?: unknown[] }[];
}

/** The value with its defaults, or one line per problem. */
export function validate(
  schema: Schema,
  value: unknown,
  path: string,
): { value: unknown; problems: string[] } {
  const result = schema['~standard'].validate(value) as Validation | Promise<Validation>;
  if (result instanceof Promise) {
    result.catch(() => {});
    return refuse(path, 'it validates asynchronously. Move that check to a webhook');
  }
  const problems = Array.from(result.issues ?? [], (issue) => {
    const keys = Array.from(issue.path ?? [], (step) => String(isRecord(step) ? step['key'] : step));
    return `${[path, ...keys].join('.')}: ${issue.message}`;
  });
  return { value: result.value, problems };
}
