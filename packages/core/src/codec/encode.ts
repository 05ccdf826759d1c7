import { quote } from '../errors/text.ts';
import { copyDeepJson, MAX_RECURSION } from '../objects/deep-json.ts';
import { type JsonRecord, setOwn } from '../objects/json.ts';
import type { Resource } from '../objects/resource.ts';
import { MicroTime } from '../objects/time.ts';
import { modelNamed, typeOf } from './models.ts';
import type { FieldRule } from './rules.ts';

/** One step of a JSON Patch (RFC 6902). */
export interface JsonPatchOperation {
  op: string;
  path: string;
  from?: string;
  value?: unknown;
}

const AS_IS: FieldRule = {};

/**
 * A copy of an object, or of a part of one, as the plain JSON that the server reads. It takes times as `Date`s
 * or strings and either spelling of a renamed field, and keeps fields that it does not know.
 */
export function toWire(
  resource: Pick<Resource, 'apiVersion' | 'kind'>,
  object: object,
): Record<string, unknown> {
  return encodeObject(object, typeOf(resource));
}

export function encodeObject(object: object, type: string | undefined): JsonRecord {
  return encode(object, type ? { type } : AS_IS, 'the object', 0) as JsonRecord;
}

export function encodeJsonPatch(
  operations: readonly JsonPatchOperation[],
  type: string,
): JsonPatchOperation[] {
  return operations.map(({ op, path, from, value }) => {
    const target = followPointer(path, type);
    return {
      op,
      path: target.pointer,
      ...(from !== undefined && { from: followPointer(from, type).pointer }),
      ...(value !== undefined && { value: encode(value, target.rule, path, 0) }),
    };
  });
}

/** Respells a JSON pointer for the wire, and finds the rule for the value that it points at. */
function followPointer(pointer: string, type: string): { pointer: string; rule: FieldRule } {
  if (typeof pointer !== 'string')
    throw new TypeError('Each JSON Patch operation needs a path, such as "/spec".');
  let rule: FieldRule = { type };
  const segments = pointer.split('/').map((segment, index) => {
    if (index === 0 || !rule.type) return segment;
    if (rule.map || /^(\d+|-)$/.test(segment)) {
      rule = { type: rule.type };
      return segment;
    }
    const field = modelNamed(rule.type).byName.get(segment);
    rule = field?.rule ?? AS_IS;
    return field?.wireName ?? segment;
  });
  return { pointer: segments.join('/'), rule };
}

function encode(value: unknown, rule: FieldRule, name: string, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return encodeScalar(value, rule, name);
  if (depth > MAX_RECURSION) return copyDeepJson(value);
  if (Array.isArray(value)) return value.map((item) => encode(item, rule, name, depth + 1));
  if (value instanceof Date) return encodeTime(value, rule, name);
  if (Symbol.iterator in value || value instanceof Promise) {
    throw new TypeError(
      `${quote(name)} is a ${value.constructor.name}, which cannot be serialized as JSON. Use plain values.`,
    );
  }
  if ('toJSON' in value && typeof value.toJSON === 'function')
    return encode(value.toJSON(), rule, name, depth + 1);
  return encodeRecord(value as JsonRecord, rule, depth);
}

function encodeRecord(record: JsonRecord, { type, map }: FieldRule, depth: number): JsonRecord {
  const fields = type && !map ? modelNamed(type).byName : undefined;
  const otherRule = type && map ? { type } : AS_IS;
  const wire: JsonRecord = {};
  for (const key of Object.keys(record)) {
    if (record[key] === undefined) continue;
    const field = fields?.get(key);
    if (field && Object.hasOwn(wire, field.wireName)) {
      throw new TypeError(
        `Both "${field.wireName}" and "${field.modelName}" are set. They are one field: keep one.`,
      );
    }
    setOwn(wire, field?.wireName ?? key, encode(record[key], field?.rule ?? otherRule, key, depth + 1));
  }
  return wire;
}

function encodeScalar(value: unknown, rule: FieldRule, name: string): unknown {
  if (typeof value === 'string' && rule.type === 'microtime')
    return encodeTime(new MicroTime(value), rule, name);
  // JSON would turn NaN into null, and in a patch null deletes the field.
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) {
    throw new TypeError(`${quote(name)} must be a finite number, not NaN, Infinity or a bigint.`);
  }
  return value;
}

function encodeTime(time: Date, rule: FieldRule, name: string): string {
  if (Number.isNaN(time.getTime())) throw new TypeError(`${quote(name)} is not a valid time.`);
  const text = time.toISOString();
  // Whole seconds are spelled as the server spells them, so that an unchanged time makes no difference in a diff.
  return rule.type === 'microtime' ? text.replace(/(\.\d{3})Z$/, '$1000Z') : text.replace(/\.000Z$/, 'Z');
}
