import type { V1Status } from '@kubernetes/client-node';
import { GATEWAY_NOT_FOUND } from './kube-error.ts';

type Status = V1Status & { code: number };

const SECRET_PATH = /^\/api\/v1\/namespaces\/[^/]+\/secrets(\/|$)/;
const HARMLESS_MESSAGES = [
  /^(secrets|namespaces) "[^"]*" (not found|already exists)$/,
  /^object is being deleted: secrets "[^"]*" already exists$/,
  /^Operation cannot be fulfilled on secrets "[^"]*": /,
  /^Apply failed with \d+ conflicts?: /,
  /^secrets( "[^"]*")? is forbidden: (User "[^"]*" cannot |unable to create new content|exceeded quota|cannot set )/,
  /^(Unauthorized|Too many requests, please try again later\.|etcdserver: [a-z ]+)$/,
];
const HARMLESS_PHRASES =
  /field is immutable( when `immutable` is set)?|Required value|Too long: may not be more than \d+ bytes|a valid config key must consist of[a-z ,'._-]+|illegal base64 data|failed to create typed (patch|live) object|failed to create manager for existing fields|field not declared in schema|unknown field "[\w.]{1,60}"|admission webhook "[\w.-]+" denied the request|ValidatingAdmissionPolicy '[\w.-]+'/g;
const WITHHELD = 'the rest is withheld, as it may quote the Secret';

export function isSecretPath(path: string): boolean {
  return SECRET_PATH.test(path);
}

/**
 * The server and its webhooks may echo a Secret in any spelling, stored keys included, so no search for values
 * can be complete. Only field names and wording that is known to be harmless get through.
 */
export function redactSecretStatus(status: Status): Status {
  const { message = '', details } = status;
  if (status.reason === GATEWAY_NOT_FOUND || HARMLESS_MESSAGES.some((harmless) => harmless.test(message)))
    return status;
  const causes = (details?.causes ?? []).map((cause) => ({ ...cause, message: keepHarmless(cause.message) }));
  const summary = causes.map((cause) =>
    [cause.field, cause.message || cause.reason].filter(Boolean).join(': '),
  );
  return {
    ...status,
    message: [summary.join(', ') || keepHarmless(message) || status.reason, WITHHELD]
      .filter(Boolean)
      .join('; '),
    ...(details && { details: { ...details, causes } }),
  };
}

function keepHarmless(message = ''): string {
  return [...new Set(message.match(HARMLESS_PHRASES))].join(', ');
}
