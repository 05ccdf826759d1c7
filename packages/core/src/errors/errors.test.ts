import { describe, expect, it } from 'vitest';
import { brandError } from './brand.ts';
import { asKubeError, KubeError, parseRetryAfter, parseStatus } from './kube-error.ts';
import * as predicates from './predicates.ts';
import { redactSecretStatus } from './redact.ts';
import { printable, quote } from './text.ts';

const { hasCause: _, ...tests } = predicates;
const verdicts = (error) =>
  Object.keys(tests)
    .filter((name) => tests[name](error))
    .sort();
const causedBy = (reason) => ({ causes: [{ reason }] });

it.each([
  [{ code: 401 }, ['isUnauthorized']],
  [{ code: 403 }, ['isForbidden']],
  [{ code: 404 }, ['isNotFound']],
  [{ code: 409, reason: 'AlreadyExists' }, ['isAlreadyExists']],
  [{ code: 409, reason: 'Conflict' }, ['isConflict']],
  [{ code: 409, reason: 'Conflict', details: causedBy('FieldManagerConflict') }, []],
  [{ code: 410, reason: 'Expired' }, ['isExpired']],
  [{ code: 422, details: { causes: [null] } }, ['isInvalid']],
  [{ code: 429, details: { causes: [null] } }, ['isTooManyRequests', 'isTransient']],
  [{ code: 429, details: causedBy('DisruptionBudget') }, ['isTooManyRequests']],
  [{ code: 500, message: 'etcdserver: leader changed' }, ['isTransient']],
  [{ code: 500, message: 'This pod has more than one PodDisruptionBudget, which ...' }, []],
  [{ code: 501 }, []],
  [{ code: 504 }, ['isTransient']],
])("%j is recognised as ours and as other clients'", (status, expected) => {
  expect(verdicts(new KubeError(status))).toEqual(expected);
  expect(verdicts({ code: status.code, body: JSON.stringify(status), headers: {} })).toEqual(expected);
  const body = { kind: 'Status', ...status };
  expect(verdicts({ statusCode: status.code, body, response: { headers: {} } })).toEqual(expected);
  expect(verdicts({ ok: false, status: status.code, data: body, headers: new Headers() })).toEqual(expected);
});

it("does not take another service's reply for the API server's", () => {
  expect(verdicts({ statusCode: 404, body: { message: 'No such bucket' } })).toEqual([]);
  expect(verdicts({ ok: false, status: 409, data: 'taken', headers: new Headers() })).toEqual([]);
});

it.each([
  [{ code: 'ECONNRESET' }, ['isTransient']],
  [{ ok: false, status: 400, e: new TypeError('', { cause: { code: 'ECONNREFUSED' } }) }, ['isTransient']],
  [new TypeError('fetch failed', { cause: { code: 'UND_ERR_SOCKET' } }), ['isTransient']],
  [{ code: 'DEPTH_ZERO_SELF_SIGNED_CERT' }, []],
  [new DOMException('', 'AbortError'), []],
  [null, []],
])('%o is classed by its network code', (error, expected) => {
  expect(verdicts(error)).toEqual(expected);
});

it.each([
  ['404 page not found\n', '404 page not found'],
  ['', 'NotFound'],
  ['null', 'NotFound'],
  ['{"message":3,"details":{"causes":"x"}}', 'NotFound'],
])('makes an error of the body %j', (body, message) => {
  expect(new KubeError(parseStatus(404, body))).toMatchObject({ message, reason: 'NotFound', causes: [] });
});

it('reads Retry-After as seconds or a date, or from the details', () => {
  expect(['3', new Date(0).toUTCString(), 'soon', undefined].map(parseRetryAfter)).toEqual([
    3000,
    0,
    undefined,
    undefined,
  ]);
  expect(new KubeError({ code: 429, details: { retryAfterSeconds: 2 } }).retryAfterMs).toBe(2000);
  expect(asKubeError({ code: 429, body: '', headers: { 'retry-after': '4' } }).retryAfterMs).toBe(4000);
});

it('keeps text from a cluster short and on one line', () => {
  expect(printable('a\n\u001b[2J\u202eü')).toBe('a\\n\\u001b[2J\\u202eü');
  expect(new KubeError({ code: 500, message: `\n${'x'.repeat(1e6)}` }).message).toMatch(/^\\nx{4095}$/);
  expect([quote('x'.repeat(1e6)).length, quote({ token: 'x' })]).toEqual([85, 'an object']);
});

it('recognises the errors of another copy of the package, but does not mistake them for a subclass', () => {
  class OtherCopy extends Error {}
  brandError(OtherCopy, 'KubeError');
  class Special extends KubeError {}
  expect(new OtherCopy()).toBeInstanceOf(KubeError);
  expect(new Special({ code: 404 })).toBeInstanceOf(OtherCopy);
  expect(new KubeError({ code: 404 })).not.toBeInstanceOf(Special);
  expect(new Error('plain')).not.toBeInstanceOf(KubeError);
});

describe('a refusal of a Secret', () => {
  it('keeps the fields and the kind of fault, but no value', () => {
    const causes = [
      { field: 'data', reason: 'FieldValueInvalid', message: 'Invalid value: "hunter2": field is immutable' },
    ];
    const redacted = redactSecretStatus({ code: 422, message: 'hunter2', details: { causes } });
    expect(JSON.stringify(redacted)).not.toContain('hunter2');
    expect(redacted.message).toContain('data: field is immutable');
  });

  it("names the webhook, but not the webhook's words", () => {
    const { message } = redactSecretStatus({
      code: 400,
      message: 'admission webhook "a.b" denied the request: hunter2',
    });
    expect(message).toMatch(/^admission webhook "a.b" denied the request; the rest is withheld/);
  });
});
