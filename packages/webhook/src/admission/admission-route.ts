import { fromWire, type KubeObject, type Logger, type Resource } from '@keelson/core';
import { isRecord, messageOf, printable } from '@keelson/core/toolkit';
import type { V1UserInfo } from '@kubernetes/client-node';
import { type Call, HandlerMisuse, isThenable, MAX_MESSAGE_LENGTH } from '../serving/call.ts';
import type { Answer, ReviewRequest, Route } from '../serving/route.ts';
import type { AdmissionContext, Hook, Operation } from './hook.ts';
import { patchFor } from './patch.ts';

// A review holds two objects, and the API server takes objects of up to 3 MiB.
const MAX_BODY_BYTES = 16 * 2 ** 20;

export function admissionRoute(hook: Hook): Route {
  return {
    name: hook.name,
    review: { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' },
    maxBodyBytes: MAX_BODY_BYTES,
    timeoutMs: hook.timeoutMs,
    answer: (request, call, logger) => admit(hook, request, call, logger),
  };
}

function admit(
  hook: Hook,
  request: ReviewRequest,
  call: Call,
  logger: Logger | undefined,
): Answer | Promise<Answer> | undefined {
  const { resource } = hook;
  const { uid, operation } = request;
  const sent = request[operation === 'DELETE' ? 'oldObject' : 'object'];
  if (!isRecord(sent) || (operation !== 'CREATE' && operation !== 'UPDATE' && operation !== 'DELETE'))
    return undefined;
  // A configuration that someone else wrote may send another kind or version than the handler is typed for.
  if (sent['kind'] !== resource.kind || sent['apiVersion'] !== resource.apiVersion) return undefined;

  const warnings: string[] = [];
  const fail = (error: unknown): Answer => {
    const invalid = findSchemaProblems(hook, sent, error);
    if (invalid) {
      logger?.warn({ webhook: hook.name, err: error }, 'A mutator failed on an invalid object');
      const status = { code: 422, reason: 'Invalid', message: invalid };
      return { result: 'denied', response: { uid, allowed: false, status, warnings } };
    }
    const { result, message } = call.explain(error, { webhook: hook.name, resource, logger });
    return { result, response: { uid, allowed: false, status: { code: 500, message }, warnings } };
  };
  try {
    const object = fromWire(resource, sent);
    const finish = (returned: unknown): Answer => {
      const verdict = hook.type === 'validate' ? judge(returned) : mutation(resource, sent, object, returned);
      return { result: verdict.allowed ? 'allowed' : 'denied', response: { uid, ...verdict, warnings } };
    };
    const returned = hook.handler(object as never, createContext(resource, request, call, warnings) as never);
    return isThenable(returned) ? call.limit(returned).then(finish).catch(fail) : finish(returned);
  } catch (error) {
    return fail(error);
  }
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
  resource: Resource,
  request: ReviewRequest,
  call: Call,
  warnings: string[],
): AdmissionContext<KubeObject> {
  let oldObject: KubeObject | undefined;
  return {
    operation: request['operation'] as Operation,
    namespace: resource.namespaced ? (request['namespace'] as string | undefined) : undefined,
    dryRun: request['dryRun'] === true,
    userInfo: (request['userInfo'] ?? {}) as V1UserInfo,
    // The API server drops a warning that has a control character.
    warn: (message) => void warnings.push(printable(String(message))),
    get oldObject() {
      return isRecord(request['oldObject'])
        ? (oldObject ??= fromWire(resource, request['oldObject']))
        : undefined;
    },
    get signal() {
      return call.signal;
    },
  };
}

type Verdict = { allowed: boolean } & Record<string, unknown>;

function judge(problems: unknown): Verdict {
  if (problems === undefined) return { allowed: true };
  if (!Array.isArray(problems) || problems.some((problem) => typeof problem !== 'string')) {
    throw new HandlerMisuse('A validator must return an array of strings, or nothing.');
  }
  if (problems.length === 0) return { allowed: true };
  return {
    allowed: false,
    status: { code: 403, reason: 'Forbidden', message: printable(problems.join('; ')) },
  };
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
  const patch = patchFor(resource, sent, draft);
  if (patch.length === 0) return { allowed: true };
  return {
    allowed: true,
    patchType: 'JSONPatch',
    patch: Buffer.from(JSON.stringify(patch)).toString('base64'),
  };
}
