import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  CustomResourceDefinitions,
  Leases,
  NetworkPolicies,
  Pods,
  Secrets,
} from '../objects/built-in-resources.ts';
import { cloneObject } from '../objects/clone.ts';
import { defineResource } from '../objects/resource.ts';
import { toMillis } from '../objects/time.ts';
import { Quantity } from '../quantity/quantity.ts';
import { fromWire } from './decode.ts';
import { encodeJsonPatch, toWire } from './encode.ts';
import { typeOf } from './models.ts';

const TIME = '2024-05-06T07:08:09Z';
const resource = (apiVersion, kind) =>
  defineResource({ apiVersion, kind, plural: 'things', namespaced: true });
const Widgets = resource('example.com/v1', 'Widget');
const crdWith = (openAPIV3Schema) => ({ spec: { versions: [{ schema: { openAPIV3Schema } }] } });

describe.each([
  [
    'times, also in arrays',
    Pods,
    { status: { startTime: TIME, conditions: [{ lastProbeTime: TIME }] } },
    { status: { startTime: new Date(TIME), conditions: [{ lastProbeTime: new Date(TIME) }] } },
  ],
  [
    'unknown fields',
    Pods,
    { spec: { future: { from: [null], startTime: TIME } } },
    { spec: { future: { from: [null], startTime: TIME } } },
  ],
  [
    'text that looks like a time',
    Pods,
    { metadata: { labels: { creationTimestamp: TIME } } },
    { metadata: { labels: { creationTimestamp: TIME } } },
  ],
  [
    'a renamed field',
    NetworkPolicies,
    { spec: { ingress: [{ from: [{}] }] } },
    { spec: { ingress: [{ _from: [{}] }] } },
  ],
  [
    'a schema whose properties are named like keywords',
    CustomResourceDefinitions,
    crdWith({
      properties: { default: { default: { enum: 1 }, enum: ['a'], 'x-kubernetes-int-or-string': true } },
    }),
    crdWith({
      properties: { default: { _default: { enum: 1 }, _enum: ['a'], x_kubernetes_int_or_string: true } },
    }),
  ],
  [
    'only the metadata of a custom resource',
    Widgets,
    { metadata: { creationTimestamp: TIME }, status: { startTime: TIME } },
    { metadata: { creationTimestamp: new Date(TIME) }, status: { startTime: TIME } },
  ],
  [
    'a custom kind with a built-in name',
    resource('example.com/v1', 'Pod'),
    { status: { startTime: TIME } },
    { status: { startTime: TIME } },
  ],
  [
    'a version that the models lack',
    resource('autoscaling/v2beta1', 'HorizontalPodAutoscaler'),
    { status: { lastScaleTime: TIME } },
    { status: { lastScaleTime: new Date(TIME) } },
  ],
])('%s', (_, kind, wire, model) => {
  it('is read as the model', () => expect(fromWire(kind, wire)).toEqual(model));
  it('is written from either form', () =>
    expect([toWire(kind, model), toWire(kind, wire)]).toEqual([wire, wire]));
});

it('writes both spellings inside the items of a schema', () => {
  const wire = toWire(
    CustomResourceDefinitions,
    crdWith({ items: { _enum: ['a'] }, additionalProperties: { _default: 1 } }),
  );
  expect(wire).toEqual(crdWith({ items: { enum: ['a'] }, additionalProperties: { default: 1 } }));
});

it('reads a null time as absent, and writes null so that a patch can clear one', () => {
  const wire = { metadata: { deletionTimestamp: null } };
  expect(fromWire(Pods, wire)).toStrictEqual({ metadata: {} });
  expect(toWire(Pods, wire)).toEqual(wire);
});

it.each([
  [new Date(TIME), '2024-05-06T07:08:09.000000Z'],
  [TIME, '2024-05-06T07:08:09.000000Z'],
  ['2024-05-06T09:08:09.1234+02:00', '2024-05-06T07:08:09.123400Z'],
  ['2024-05-06T07:08:09.123456789Z', '2024-05-06T07:08:09.123456Z'],
])('writes the Lease time %s with six digits', (renewTime, written) => {
  expect(toWire(Leases, { spec: { renewTime } })).toEqual({ spec: { renewTime: written } });
});

it('keeps microseconds through a read, a clone and a write', async () => {
  const digits = fc.integer({ min: 0, max: 999_999 }).map((n) => String(n).padStart(6, '0'));
  const property = fc.property(digits, (fraction) => {
    const wire = { spec: { renewTime: TIME.replace('Z', `.${fraction}Z`) } };
    const lease = cloneObject(fromWire(Leases, wire));
    expect(lease.spec.renewTime).toBeInstanceOf(Date);
    expect(toWire(Leases, lease)).toEqual(wire);
  });
  await fc.assert(property, { seed: 1 });
});

it('round-trips any JSON in unknown places, and leaves its input alone', async () => {
  const property = fc.property(fc.json(), (json) => {
    const text = JSON.stringify(
      JSON.parse(`{"metadata":{"creationTimestamp":"${TIME}"},"spec":{"future":${json}}}`),
    );
    const wire = JSON.parse(text);
    expect(JSON.stringify(toWire(Pods, fromWire(Pods, wire)))).toBe(text);
    expect(wire.metadata.creationTimestamp).toBe(TIME);
  });
  await fc.assert(property, { seed: 1 });
});

it('treats __proto__ and constructor as ordinary keys', () => {
  const text = JSON.stringify(
    crdWith(JSON.parse('{"properties":{"__proto__":{"enum":[1]},"constructor":{"enum":[2]}}}')),
  );
  const crd = fromWire(CustomResourceDefinitions, JSON.parse(text));
  expect(JSON.stringify(toWire(CustomResourceDefinitions, crd))).toBe(text);
  expect({}._enum).toBeUndefined();
});

it('writes a Quantity as its text, also from a clone', () => {
  const pod = cloneObject({ spec: { overhead: { cpu: Quantity.parse('0.5') } } });
  expect(toWire(Pods, pod)).toEqual({ spec: { overhead: { cpu: '500m' } } });
});

const circular = {};
circular.self = circular;

it.each([
  ['NaN', Pods, { spec: { priority: NaN } }, '"priority" must be a finite number'],
  ['a bigint', Pods, { spec: { priority: 1n } }, '"priority" must be a finite number'],
  ['an invalid date', Pods, { status: { startTime: new Date(NaN) } }, '"startTime" is not a valid time'],
  ['a Lease time that is none', Leases, { spec: { renewTime: 'soon' } }, '"renewTime" is not a valid time'],
  ['a Map', Secrets, { data: new Map([['a', 'b']]) }, '"data" is a Map'],
  ['a Buffer', Secrets, { data: { key: Buffer.from('b') } }, '"key" is a Buffer'],
  [
    'both spellings',
    NetworkPolicies,
    { spec: { ingress: [{ from: [], _from: [] }] } },
    'Both "from" and "_from"',
  ],
  ['a cycle', Pods, circular, 'circular'],
])('refuses %s, also in a clone', (_, kind, object, message) => {
  expect(() => toWire(kind, object)).toThrow(message);
  expect(() => toWire(kind, cloneObject(object))).toThrow(message);
});

it.each([
  [
    NetworkPolicies,
    { op: 'add', path: '/spec/ingress/-', value: { _from: [] } },
    { op: 'add', path: '/spec/ingress/-', value: { from: [] } },
  ],
  [
    NetworkPolicies,
    { op: 'copy', from: '/spec/ingress/0/_from', path: '/spec/ingress/1/_from' },
    { op: 'copy', from: '/spec/ingress/0/from', path: '/spec/ingress/1/from' },
  ],
  [
    Leases,
    { op: 'test', path: '/spec/renewTime', value: new Date(TIME) },
    { op: 'test', path: '/spec/renewTime', value: '2024-05-06T07:08:09.000000Z' },
  ],
  [Widgets, { op: 'add', path: '/spec/_from', value: null }, { op: 'add', path: '/spec/_from', value: null }],
])('respells JSON Patch %#', (kind, given, sent) => {
  expect(encodeJsonPatch([given], typeOf(kind))).toEqual([sent]);
});

it('toMillis takes either form of a time', () => {
  expect([TIME, new Date(TIME), null, 'soon'].map(toMillis)).toEqual([
    1714979289000,
    1714979289000,
    undefined,
    undefined,
  ]);
});
