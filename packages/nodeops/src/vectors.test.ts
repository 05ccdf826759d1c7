import { fromWire, Nodes, toWire } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import conditionVectors from '../vectors/node-conditions.json' with { type: 'json' };
import taintVectors from '../vectors/node-taints.json' with { type: 'json' };
import {
  addOrUpdateCondition,
  addOrUpdateTaint,
  cloneAndAddCondition,
  removeTaint,
  taintExists,
} from './index.ts';

const asStrings = (node) => structuredClone(node);
const asDates = (node) => fromWire(Nodes, structuredClone(node));
const plain = (value) => toWire(Nodes, value);

describe.each([
  ['strings', asStrings, asStrings],
  ['Dates', asDates, asDates],
  ['Dates in the list and a string in the entry', asDates, asStrings],
])('with times as %s', (_name, convertList, convertEntry) => {
  it('finds, adds and removes taints as Go does, and leaves its arguments alone', () => {
    for (const { expected, ...input } of taintVectors.cases) {
      const name = JSON.stringify(input);
      const { taints } = convertList({ spec: { taints: input.taints } }).spec;
      const [taint] = convertEntry({ spec: { taints: [input.taint] } }).spec.taints;
      expect(taintExists(taints, taint), name).toBe(expected.exists);
      for (const [actual, wanted] of [
        [addOrUpdateTaint(taints, taint), expected.add],
        [removeTaint(taints, taint), expected.remove],
      ]) {
        expect(instants(actual), name).toEqual(instants(wanted));
        for (const entry of actual.taints) entry.key = 'edited';
      }
      expect(instants({ taints, taint }), name).toEqual(
        instants({ taints: input.taints, taint: input.taint }),
      );
    }
  });

  it('adds conditions as Go does, and leaves its arguments alone', () => {
    for (const { expected, ...input } of conditionVectors.cases) {
      const name = JSON.stringify(input);
      const node = convertList({ status: { conditions: input.conditions } });
      const [condition] = convertEntry({ status: { conditions: [input.condition] } }).status.conditions;
      const before = plain({ node, condition });
      expect(instants(cloneAndAddCondition(node.status.conditions, condition)), name).toEqual(
        instants(expected),
      );
      const { conditions } = addOrUpdateCondition(node, condition).status;
      expect(instants(conditions), name).toEqual(instants(expected));
      for (const entry of conditions) entry.type = 'edited';
      expect(plain({ node, condition }), name).toEqual(before);
    }
  });
});

it.each([null, undefined])('takes %s for a list', (list) => {
  const taint = { key: 'a', effect: 'NoSchedule' };
  const condition = { type: 'A', status: 'True' };
  expect(taintExists(list, taint)).toBe(false);
  expect(addOrUpdateTaint(list, taint)).toEqual({ taints: [taint], changed: true });
  expect(removeTaint(list, taint)).toEqual({ taints: [], changed: false });
  expect(addOrUpdateCondition({ status: list }, condition)).toEqual({ status: { conditions: [condition] } });
});

/** Spells every time alike, whatever its type and time zone. */
function instants(value) {
  return JSON.parse(JSON.stringify(value), (key, field) => (/time/i.test(key) ? Date.parse(field) : field));
}
