import { expect, it } from 'vitest';
import { objectBody } from '../client/bodies.ts';
import { quote } from '../errors/text.ts';
import { Secrets } from './built-in-resources.ts';
import { cloneObject } from './clone.ts';

it('names an object that is nested too deeply to copy', () => {
  const spec = Array.from({ length: 11_000 }).reduce((inner) => ({ inner }), {});
  const object = { kind: 'Widget', metadata: { namespace: 'shop', name: 'deep' }, spec };
  expect(() => cloneObject(object)).toThrow(/^Widget shop\/deep .* 10,000 levels/);
});

it.each([
  '{"stringData":{"password":"hunter2"}}',
  '\uFEFF{\r\n  "data": {"password": "hunter2"}}',
  '[{"data":{"password":"hunter2"}}]',
  '# The database\nstringData:\n  password: hunter2\n',
  '{ stringData: { password: hunter2 } }',
])('never quotes the unparsed Secret %j', (text) => {
  expect(quote(text)).toBe('unparsed JSON or YAML');
  expect(() => objectBody(Secrets, text, 'V1Secret')).toThrow('but got unparsed JSON or YAML.');
});
