import {
  fromWire,
  groupOf,
  type KubeObject,
  type ObjectKey,
  type ObservedRequest,
  parseSelector,
  type Resource,
} from '@keelson/core';
import { isRecord, TRIMMED } from '@keelson/core/toolkit';
import type { Confirmation, WriteScope } from './unconfirmed-writes.ts';

/** What a request did to the objects of one kind, as far as its reply tells. */
export type Write<T> =
  | { type: 'stored'; key: ObjectKey; object: T; version: string }
  | { type: 'deleted'; key: ObjectKey; uid: string }
  | { type: 'unknown'; key: WriteScope; confirmation: Confirmation };

interface Wire extends KubeObject {
  message?: string;
  details?: { uid?: string };
  dryRun?: string[];
  deleteOptions?: { dryRun?: string[]; preconditions?: { uid?: string } };
}

// The others, such as `token` and `exec`, leave their object as it is.
const SUBRESOURCES = 'status|scale|eviction|binding|ephemeralcontainers|resize|finalize|approval';
const WEBHOOK_FAILURE = /^(Internal error occurred: )?(failed calling webhook|admission webhook) /;
// It has to fit in a URL.
const MAX_SELECTOR_LENGTH = 2000;

/** Returns a function that recognises writes to this resource, in any version. */
export function writeReaderFor<T extends KubeObject>(
  resource: Resource<T>,
): (request: ObservedRequest) => Write<T> | undefined {
  const group = groupOf(resource.apiVersion);
  const escape = (text: string): string => text.replace(/[^\w-]/g, '\\$&');
  const paths = new RegExp(
    `^${group ? `/apis/${escape(group)}` : '/api'}/[^/]+${resource.namespaced ? '/namespaces/([^/]+)' : '()'}` +
      `/${escape(resource.plural)}(?:/([^/]+)(?:/(${SUBRESOURCES}))?)?$`,
  );
  return (request) => {
    const match = mayHaveWritten(request) && paths.exec(request.path);
    if (!match) return undefined;
    const [, namespace, name, subresource] = match;
    // The deletion of a collection passes admission once for each object.
    if ((name || request.method === 'POST') && isWebhookFailure(request)) return undefined;
    const hasOptionsInBody = request.method === 'DELETE' || subresource === 'eviction';
    if (hasOptionsInBody && isDryRun(parse(request.body))) return undefined;
    const key = { namespace: namespace || undefined, ...(name && { name: decodeURIComponent(name) }) };
    return readReply(resource, request, key, subresource);
  };
}

function mayHaveWritten({ method, query, response, requestSent }: ObservedRequest): boolean {
  if (method === 'GET' || method === 'HEAD' || !requestSent || query.has('dryRun')) return false;
  // After a server error, as after a lost reply, the write may have been stored.
  return !response || response.status < 300 || response.status >= 500;
}

/** Admission comes before storage, so the server has stored nothing, though it answers with a 500. */
function isWebhookFailure({ response }: ObservedRequest): boolean {
  return response?.status === 500 && WEBHOOK_FAILURE.test(parse(response.body).message ?? '');
}

/** A selector of the labels that a new object was sent with, or an empty one if they make none. */
function labelsOf({ metadata }: Wire): string {
  try {
    const selector = parseSelector({ matchLabels: { ...metadata?.labels } }).toString();
    return selector.length <= MAX_SELECTOR_LENGTH ? selector : '';
  } catch {
    return '';
  }
}

function isDryRun(options: Wire): boolean {
  return Boolean((options.dryRun ?? options.deleteOptions?.dryRun)?.length);
}

function readReply<T extends KubeObject>(
  resource: Resource<T>,
  { method, body, response }: ObservedRequest,
  target: Partial<ObjectKey>,
  subresource: string | undefined,
): Write<T> {
  const isDone = response !== undefined && response.status < 300;
  const reply = isDone ? parse(response.body) : {};
  const name =
    target.name ?? (method === 'POST' ? (reply.metadata ?? parse(body).metadata)?.name : undefined);
  if (!name) {
    const labels = method === 'POST' ? labelsOf(parse(body)) : undefined;
    return { type: 'unknown', key: { ...target, labels }, confirmation: {} };
  }
  const key = { namespace: target.namespace, name };
  if (subresource === 'eviction') {
    const evictedUid = isDone ? parse(body).deleteOptions?.preconditions?.uid : undefined;
    return { type: 'unknown', key, confirmation: { evictedUid } };
  }
  const { uid, resourceVersion: version } = reply.metadata ?? {};
  if (method === 'DELETE' && response?.status === 200 && reply.kind === 'Status' && reply.details?.uid) {
    return { type: 'deleted', key, uid: reply.details.uid };
  }
  if (!uid || !version) return { type: 'unknown', key, confirmation: {} };
  // A Scale carries the version of its object, and nothing else that we could show.
  if (subresource === 'scale') return { type: 'unknown', key, confirmation: { version } };
  if (isGone(method, reply)) {
    // A namespace has finalizers in its spec as well.
    return resource.kind === 'Namespace'
      ? { type: 'unknown', key, confirmation: {} }
      : { type: 'deleted', key, uid };
  }
  const { apiVersion, kind, metadataOnly } = resource;
  if (metadataOnly || (reply.apiVersion === apiVersion && reply.kind === kind)) {
    const wire = metadataOnly
      ? { apiVersion, kind, metadata: { ...reply.metadata, [TRIMMED]: true } }
      : reply;
    return { type: 'stored', key, object: fromWire(resource, wire), version };
  }
  return { type: 'unknown', key, confirmation: { version } };
}

/** The server answers with the object's last state when it deletes a pod at once, or a last finalizer goes. */
function isGone(method: string, { metadata = {} }: Wire): boolean {
  if (!metadata.deletionTimestamp) return method === 'DELETE';
  return !metadata.finalizers?.length && !metadata.deletionGracePeriodSeconds;
}

function parse(text: string | undefined): Wire {
  try {
    const value: unknown = JSON.parse(text ?? '');
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}
