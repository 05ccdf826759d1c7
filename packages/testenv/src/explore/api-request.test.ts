import { expect, it } from 'vitest';
import { isWrite, parseRequest, pathOf } from './api-request.ts';

const parse = (line, body = '') => {
  const [method, url] = line.split(' ');
  const { pathname: path, searchParams } = new URL(url, 'https://server');
  return parseRequest({
    method,
    path,
    query: Object.fromEntries(searchParams),
    watch: searchParams.has('watch'),
    body,
  });
};

it.each([
  ['GET /api/v1/pods', 'list', '/api/v1/pods', undefined],
  [
    'GET /apis/apps/v1/namespaces/a/deployments?watch=1',
    'watch',
    '/apis/apps/v1/namespaces/a/deployments',
    undefined,
  ],
  ['GET /api/v1/namespaces/a', 'get', '/api/v1/namespaces/a', undefined],
  ['PUT /api/v1/namespaces/a/finalize', 'update', '/api/v1/namespaces/a', 'finalize'],
  ['PATCH /api/v1/namespaces/a/pods/status', 'patch', '/api/v1/namespaces/a/pods/status', undefined],
  ['POST /api/v1/namespaces/a/pods/web/eviction', 'create', '/api/v1/namespaces/a/pods/web', 'eviction'],
  ['GET /api/v1/nodes/n1/proxy/stats/summary', 'get', '/api/v1/nodes/n1', 'proxy'],
  ['DELETE /api/v1/namespaces/a/secrets', 'deletecollection', '/api/v1/namespaces/a/secrets', undefined],
])('reads %s', (line, verb, path, subresource) => {
  const request = parse(line);
  expect([request.verb, pathOf(request), request.subresource]).toEqual([verb, path, subresource]);
});

it.each(['/version', '/api/v1', '/apis/apps/v1', '/openapi/v3/apis/apps/v1'])(
  'finds no resource in %s',
  (path) => {
    expect(parse(`GET ${path}`)).toBeUndefined();
  },
);

it.each([
  ['POST /api/v1/namespaces/a/secrets', true],
  ['POST /api/v1/namespaces/a/secrets?dryRun=All', false],
  ['POST /apis/events.k8s.io/v1/namespaces/a/events', false],
  ['POST /apis/example.com/v1/namespaces/a/events', true],
  ['PUT /apis/coordination.k8s.io/v1/namespaces/a/leases/b', false],
  ['POST /apis/authorization.k8s.io/v1/subjectaccessreviews', false],
])('injects faults into %s: %s', (line, expected) => {
  expect(isWrite(parse(line))).toBe(expected);
});

it.each([
  ['{"metadata":{"resourceVersion":"1"}}', true],
  ['[{"op":"test","path":"/metadata/resourceVersion","value":"1"}]', true],
  ['{"spec":{}}', false],
])('knows whether the patch %s can conflict', (body, expected) => {
  expect(parse('PATCH /api/v1/nodes/a', body).isGuarded).toBe(expected);
});
