import { isDeepStrictEqual } from 'node:util';
import { fromWire, type KubeObject, type Resource } from '@keelson/core';
import { isRecord, messageOf, printable } from '@keelson/core/toolkit';
import type { V1Eviction, V1UserInfo } from '@kubernetes/client-node';
import { type Call, HandlerMisuse, isThenable, MAX_MESSAGE_LENGTH } from '../serving/call.ts';
import { ExactJson } from '../serving/exact-json.ts';
import type { HeapBudget } from '../serving/heap-budget.ts';
import { type Answer, parseReview, type Result, type ReviewRequest, type Route } from '../serving/route.ts';
import type { AdmissionContext, Hook, Operation } from './hook.ts';
import { patchFor } from './patch.ts';

// A review holds two objects, and the API server takes objects of up to 3 MiB.
const MAX_BODY_BYTES = 16 * 2 ** 20;
const REVIEW = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' };

interface Verdict {
  result: Result;
  /** Why the request is denied. */
  status?: { code: number; reason?: string; message: string };
  patch?: object[];
  warnings?: string[];
}

export function admissionRoute(hook: Hook, budget: HeapBudget): Route {
  async function answer(body: Buffer, call: Call): Promise<Answer | undefined> {
    // Only a patch sends a part of the object back.
    const json = hook.type === 'mutate' ? new ExactJson() : JSON;
    const request = parseReview(body, REVIEW, json);
    if (!request || !isFor(hook, request)) return undefined;
    const decide = removesFinalizer(request) ? admitRelease : admit;
    return toAnswer(request.uid, await decide(hook, request, call), json);
  }
  return {
    name: hook.name,
    review: REVIEW,
    maxBodyBytes: MAX_BODY_BYTES,
    timeoutMs: hook.timeoutMs,
    answer: (body, call) =>
      budget
        .spend(body, call, () => answer(body, call))
        .catch((error: unknown) => {
          // An HTTP error would let the request pass under `failurePolicy: 'Ignore'`. The API server puts the UID first.
          const uid = /"uid":"([\w-]+)"/.exec(body.toString('latin1', 0, 256))?.[1];
          return uid === undefined ? undefined : toAnswer(uid, failure(hook, call, error), JSON);
        }),
  };
}

function toAnswer(uid: string, verdict: Verdict, json: { stringify(value: object): string }): Answer {
  const { result, status, patch, warnings } = verdict;
  const patched = patch?.[0] && {
    patchType: 'JSONPatch',
    patch: Buffer.from(json.stringify(patch)).toString('base64'),
  };
  return {
    result,
    response: [JSON.stringify({ uid, allowed: !status, status, warnings, ...patched })],
  };
}

function objectOf(request: ReviewRequest): unknown {
  return request[request['operation'] === 'DELETE' ? 'oldObject' : 'object'];
}

/** A configuration that someone else wrote may send another kind or version than the handler is typed for. */
function isFor({ reviewed }: Hook, request: ReviewRequest): boolean {
  const sent = objectOf(request);
  return (
    ['CREATE', 'UPDATE', 'DELETE'].includes(request['operation'] as string) &&
    isRecord(sent) &&
    sent['kind'] === reviewed.kind &&
    sent['apiVersion'] === reviewed.apiVersion
  );
}

/** Whether it takes a finalizer off a deleted object, and changes only metadata and status. */
function removesFinalizer(request: ReviewRequest): boolean {
  const [next, old] = [request['object'], request['oldObject']] as (KubeObject | null | undefined)[];
  if (request['operation'] !== 'UPDATE' || !old?.metadata?.deletionTimestamp) return false;
  const ignored = { metadata: null, status: null };
  return (
    (next?.metadata?.finalizers?.length ?? 0) < (old.metadata.finalizers?.length ?? 0) &&
    isDeepStrictEqual({ ...next, ...ignored }, { ...old, ...ignored })
  );
}

/** An object that is older than a rule must still be able to go. So only what this update adds counts against it. */
async function admitRelease(hook: Hook, request: ReviewRequest, call: Call): Promise<Verdict> {
  if (hook.type === 'mutate') return { result: 'allowed' };
  const verdict = await admit(hook, request, call);
  if (!verdict.status || verdict.status.code === 429 || call.signal.aborted) return verdict;
  const unchanged = await admit(hook, { ...request, object: request['oldObject'], dryRun: true }, call);
  return isDeepStrictEqual(unchanged.status, verdict.status) ? { result: 'allowed' } : verdict;
}

async function admit(hook: Hook, request: ReviewRequest, call: Call): Promise<Verdict> {
  const { reviewed } = hook;
  const sent = objectOf(request) as object;
  const warnings: string[] = [];
  try {
    const object = fromWire(reviewed, sent);
    let returned = hook.handler(object as never, createContext(hook, request, call, warnings) as never);
    if (isThenable(returned)) returned = await call.limit(returned);
    const verdict = hook.type === 'validate' ? judge(returned) : mutation(reviewed, sent, object, returned);
    return { ...verdict, warnings };
  } catch (error) {
    const invalid = findSchemaProblems(hook, sent, error);
    if (!invalid) return { ...failure(hook, call, error), warnings };
    call.logger?.warn({ webhook: hook.name, err: error }, 'A mutator failed on an invalid object');
    return { result: 'denied', status: { code: 422, reason: 'Invalid', message: invalid }, warnings };
  }
}

function failure({ name, resource }: Hook, call: Call, error: unknown): Verdict {
  const { result, message } = call.explain(error, { webhook: name, resource });
  return { result, status: { code: 500, message } };
}

/** A mutator runs before the server checks the schema, so it may trip over a field that its type promises. */
function findSchemaProblems(hook: Hook, sent: object, error: unknown): string | undefined {
  if (hook.type !== 'mutate' || !(error instanceof TypeError) || error instanceof HandlerMisuse)
    return undefined;
  try {
    hook.checkSchema(sent);
    return undefined;
  } catch (problems) {
    return messageOf(problems).slice(0, MAX_MESSAGE_LENGTH);
  }
}

function createContext(
  { resource, reviewed, options }: Hook,
  request: ReviewRequest,
  call: Call,
  warnings: string[],
): AdmissionContext<KubeObject> {
  let oldObject: KubeObject | undefined;
  // kubectl asks for the dry run of an eviction in its body, which the review's own flag does not reflect.
  const eviction = options.subresource === 'eviction' ? (request['object'] as V1Eviction) : undefined;
  return {
    operation: request['operation'] as Operation,
    namespace: resource.namespaced ? (request['namespace'] as string | undefined) : undefined,
    dryRun: request['dryRun'] === true || Boolean(eviction?.deleteOptions?.dryRun?.length),
    userInfo: (request['userInfo'] ?? {}) as V1UserInfo,
    // The API server drops a warning that has a control character.
    warn: (message) => void warnings.push(printable(String(message))),
    get oldObject() {
      return isRecord(request['oldObject'])
        ? (oldObject ??= fromWire(reviewed, request['oldObject']))
        : undefined;
    },
    get signal() {
      return call.signal;
    },
  };
}

function judge(returned: unknown = []): Verdict {
  if (isRecord(returned) && typeof returned['retryLater'] === 'string') {
    const message = printable(returned['retryLater']);
    return { result: 'denied', status: { code: 429, reason: 'TooManyRequests', message } };
  }
  if (!Array.isArray(returned) || returned.some((problem) => typeof problem !== 'string')) {
    throw new HandlerMisuse(
      'A validator must return an array of strings, { retryLater: reason }, or nothing.',
    );
  }
  if (returned.length === 0) return { result: 'allowed' };
  const message = printable(returned.join('; '));
  return { result: 'denied', status: { code: 403, reason: 'Forbidden', message } };
}

function mutation(resource: Resource, sent: object, draft: KubeObject, returned: unknown): Verdict {
  if (
    returned !== draft &&
    isRecord(returned) &&
    returned['kind'] === resource.kind &&
    'metadata' in returned
  ) {
    throw new HandlerMisuse('The mutator returned a copy, which is not used. Edit the draft itself.');
  }
  return { result: 'allowed', patch: patchFor(resource, sent, draft) };
}
