import { cloneObject } from '../objects/clone.ts';
import { isRecord, type JsonRecord, setOwn } from '../objects/json.ts';
import type { KubeObject } from '../objects/kube-object.ts';
import type { Resource } from '../objects/resource.ts';
import { MicroTime } from '../objects/time.ts';
import { modelNamed, typeOf } from './models.ts';

/** Turns wire JSON into the shape of client-node's models: times become `Date`s, `from` becomes `_from`. All else is kept. */
export function fromWire<T extends KubeObject>(resource: Resource<T>, json: object): T {
  return decodeInPlace(cloneObject(json), typeOf(resource)) as T;
}

/** For JSON that was just parsed, so that nobody else holds it. */
export function decodeInPlace(value: unknown, type: string): unknown {
  if (typeof value === 'string') return decodeTime(value, type);
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) value[index] = decodeInPlace(value[index], type);
  } else if (isRecord(value)) {
    return decodeFields(value, type);
  }
  return value;
}

function decodeTime(text: string, type: string): Date | string {
  if (type !== 'time' && type !== 'microtime') return text;
  const time = type === 'time' ? new Date(text) : new MicroTime(text);
  return Number.isNaN(time.getTime()) ? text : time;
}

function decodeFields(given: JsonRecord, type: string): JsonRecord {
  let record = given;
  for (const { wireName, modelName, rule } of modelNamed(type).fields) {
    let value = record[wireName];
    if (value === undefined || rule.writeOnly) continue;
    // The server sends null for an unset time, which the models' types do not admit.
    if (value === null && rule.type) {
      record = without(record, wireName);
      continue;
    }
    if (rule.type && rule.map && isRecord(value)) {
      for (const key of Object.keys(value)) setOwn(value, key, decodeInPlace(value[key], rule.type));
    } else if (rule.type) {
      value = decodeInPlace(value, rule.type);
    }
    if (modelName !== wireName) record = without(record, wireName);
    record[modelName] = value;
  }
  return record;
}

/** A copy, since `delete` makes V8 keep the object as a hash table of several times the size. */
function without(record: JsonRecord, dropped: string): JsonRecord {
  const copy: JsonRecord = {};
  for (const key of Object.keys(record)) if (key !== dropped) setOwn(copy, key, record[key]);
  return copy;
}
