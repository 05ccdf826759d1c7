import { type KubeError, type ObjectKey, keyOf, toWire } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { listAt, recordAt, textAt, valueAt, type Wire, withMetadata } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import type { Outcome } from '../outcome.ts';
import { NeedsServer } from '../patches/needs-server.ts';
import { patched } from '../patches/patched.ts';
import { alreadyExists, badRequest, conflict, invalid, notFound } from '../api-errors.ts';
import { applied, withOwners } from './field-owners.ts';
import { hasKnownScale, scaleOf, withScale } from './scale.ts';
import type { Slot } from './store.ts';
import { asCreated, asUpdated } from './stored-form.ts';

const UNAPPLIED_PATCHES = 'apiclient.keelson.dev/unapplied-patches';

/** What a write would do. A `conflict` refuses it, unless a server finds none. */
export type Plan =
  | { type: 'create'; after: Wire }
  | { type: 'change'; before: Wire; after: Wire; conflict?: KubeError | undefined; unapplied?: string }
  | { type: 'delete'; before: Wire }
  | { type: 'reply'; outcome: Outcome };

/** Works out a write on one object, with the server's rules on existence and versions. It changes nothing. */
export function planWrite(action: DryRunAction, key: ObjectKey, slot: Slot | undefined): Plan {
  const { verb, resource, subresource, patch } = action;
  const current = slot?.object;
  const sent = action.object ? toWire(resource, action.object) : {};
  if (verb === 'delete' || subresource === 'eviction') {
    if (slot && !current) throw notFound(action);
    if (current) checkGuards(action, recordAt(action.deleteOptions, 'preconditions'), current);
    return { type: 'delete', before: current ?? { metadata: key } };
  }
  if (verb === 'create' && !subresource) {
    if (current) throw alreadyExists(action);
    return planCreate(action, key, sent);
  }
  if (current) return planChange(action, key, current, sent);
  if (patch?.type === 'apply' && !subresource) {
    if (textAt(patch.body, 'metadata', 'uid')) throw conflict(action, 'uid');
    return planCreate(action, key, applied(action, {}));
  }
  if (slot) throw notFound(action);
  if (verb === 'update' && !subresource) {
    return planCreate(action, key, sent);
  }
  const reply = action.object
    ? sent
    : { apiVersion: resource.apiVersion, kind: resource.kind, metadata: key };
  return { type: 'reply', outcome: { reply, unapplied: 'the getter does not know the object' } };
}

function planCreate(action: DryRunAction, key: ObjectKey, object: Wire): Plan {
  const { after } = withOwners(action, {}, asCreated(action.resource, addressed(action, key, object)));
  return { type: 'create', after };
}

function planChange(action: DryRunAction, key: ObjectKey, before: Wire, sent: Wire): Plan {
  const { verb, resource, subresource, patch } = action;
  const isScale = subresource === 'scale' && hasKnownScale(resource);
  if (subresource && subresource !== 'status' && !isScale) {
    const unapplied = `only a server knows what ${quote(subresource)} does`;
    return {
      type: 'reply',
      outcome: { reply: action.object ? sent : before, isCreated: verb === 'create', unapplied },
    };
  }
  const target = isScale ? scaleOf(before) : before;
  let wanted = sent;
  try {
    if (patch?.type === 'apply') wanted = applied(action, target);
    else if (patch) wanted = patched(action, patch, target);
  } catch (error) {
    if (!(error instanceof NeedsServer)) throw error;
    checkGuards(action, recordAt(patch?.body, 'metadata'), before);
    return { type: 'change', before, after: marked(before), unapplied: error.message };
  }
  checkGuards(action, recordAt(wanted, 'metadata'), before);
  const content = addressed(action, key, wanted);
  const after = asUpdated(resource, before, isScale ? withScale(before, content) : content, subresource);
  checkNoNewFinalizer(action, before, after);
  return { type: 'change', before, ...withOwners(action, before, after) };
}

/** Counts the patch on the object, so that nobody takes it for a no-op, or the content for its result. */
function marked(object: Wire): Wire {
  const annotations = recordAt(object, 'metadata', 'annotations');
  const count = Number(annotations[UNAPPLIED_PATCHES] ?? 0) + 1;
  return withMetadata(object, { annotations: { ...annotations, [UNAPPLIED_PATCHES]: String(count) } });
}

/** The object under the name in the request's path, which it may leave out but not contradict. */
function addressed({ resource }: DryRunAction, key: ObjectKey, object: Wire): Wire {
  const { name, namespace } = keyOf(object);
  if ((name && name !== key.name) || (resource.namespaced && namespace && namespace !== key.namespace)) {
    throw badRequest(`The ${resource.kind} has another name or namespace than the request's path.`);
  }
  return withMetadata(object, { name: key.name, namespace: key.namespace });
}

function checkGuards(action: DryRunAction, guards: Wire, current: Wire): void {
  for (const field of ['uid', 'resourceVersion']) {
    if (guards[field] && guards[field] !== textAt(current, 'metadata', field)) throw conflict(action, field);
  }
}

function checkNoNewFinalizer(action: DryRunAction, before: Wire, after: Wire): void {
  if (valueAt(before, 'metadata', 'deletionTimestamp') === undefined) return;
  const known = new Set(listAt(before, 'metadata', 'finalizers'));
  if (listAt(after, 'metadata', 'finalizers').some((finalizer) => !known.has(finalizer))) {
    throw invalid(action, 'no new finalizers can be added if the object is being deleted');
  }
}
