import { expect, it } from 'vitest';
import { fieldMatcher } from './field-selector.ts';

const object = { metadata: { name: 'a,b=c' }, spec: { nodeName: 'n1', replicas: 3 } };

it.each([
  ['', true],
  ['spec.nodeName=n1', true],
  ['spec.nodeName==n1,spec.replicas=3', true],
  ['spec.nodeName=n1,spec.replicas=4', false],
  ['spec.nodeName!=n1', false],
  ['spec.nodeName=', false],
  ['status.phase=', true],
  ['status.phase!=Failed', true],
  ['spec.unschedulable=false', true],
  ['constructor.name=Object', false],
  [String.raw`metadata.name=a\,b\=c`, true],
  [{ 'metadata.name': 'a,b=c' }, true],
])('%j matches: %s', (selector, expected) => {
  expect(fieldMatcher(selector)(object)).toBe(expected);
});

it('refuses a term without an operator', () => {
  expect(() => fieldMatcher('spec.nodeName')).toThrow('holds "spec.nodeName"');
});
