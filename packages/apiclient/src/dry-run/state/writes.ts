import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { keyOf, type ObjectKey, quote, toWire } from '@keelson/core';
import { listAt, recordAt, textAt, valueAt, type Wire, withMetadata } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import type { Outcome } from '../outcome.ts';
import { ApplyLedger } from '../patches/apply-ledger.ts';
import { NeedsServer } from '../patches/needs-server.ts';
import { patched } from '../patches/patched.ts';
import { alreadyExists, badRequest, conflict, invalid, notFound } from '../refusals.ts';
import { listReply } from './reads.ts';
import { hasKnownScale, scaleOf, withScale } from './scale.ts';
import type { Slot } from './store.ts';
import { asCreated, asUpdated } from './stored-form.ts';
import type { View } from './view.ts';

const UNAPPLIED_PATCHES = 'apiclient.keelson.dev/unapplied-patches';
const SUCCESS = { apiVersion: 'v1', kind: 'Status', status: 'Success' };

/** Carries out writes on the pretended state, with the server's rules on existence and versions. */
export class Writes {
  readonly #view: View;
  readonly #ledger = new ApplyLedger();

  constructor(view: View) {
    this.#view = view;
  }

  async perform(action: DryRunAction, signal: AbortSignal): Promise<Outcome> {
    const { verb, resource, namespace, subresource } = action;
    if (verb === 'deletecollection') return this.#deleteAll(action, signal);
    const sent = action.object ? toWire(resource, action.object) : {};
    if (
      verb === 'create' &&
      !subresource &&
      resource.kind.endsWith('Review') &&
      resource.apiVersion.includes('.k8s.io/')
    ) {
      return { reply: sent, isCreated: true, unapplied: 'only a server can answer a review' };
    }
    const key = keyOf({ metadata: { namespace, name: action.name ?? generateName(action, sent) } });
    return this.#view.withSlot(resource, key, signal, (slot) => {
      if (verb === 'delete' || subresource === 'eviction') return this.#delete(action, key, slot);
      if (verb === 'create' && !subresource) {
        if (slot?.object) throw alreadyExists(action);
        return this.#create(action, key, sent);
      }
      return this.#change(action, key, slot, sent);
    });
  }

  #create(action: DryRunAction, key: ObjectKey, sent: Wire): Outcome {
    const object = asCreated(action.resource, addressed(action, key, sent));
    const reply = action.dryRun ? object : this.#view.store.put(action.resource, undefined, object);
    if (action.patch) this.#ledger.noteCreation(action, reply);
    return { reply, isCreated: true };
  }

  #change(action: DryRunAction, key: ObjectKey, slot: Slot | undefined, sent: Wire): Outcome {
    const { resource, subresource, patch } = action;
    const current = slot?.object;
    if (!current) {
      if (patch?.type === 'apply' && !subresource) {
        if (textAt(patch.body, 'metadata', 'uid')) throw conflict(action, 'uid');
        return this.#create(action, key, patch.body as Wire);
      }
      if (slot) throw notFound(action);
      if (action.verb === 'update' && !subresource)
        return { ...this.#create(action, key, sent), isCreated: false };
      const reply = action.object
        ? sent
        : { apiVersion: resource.apiVersion, kind: resource.kind, metadata: key };
      return { reply, unapplied: 'the getter does not know the object' };
    }
    const isScale = subresource === 'scale' && hasKnownScale(resource);
    if (subresource && subresource !== 'status' && !isScale) {
      return {
        reply: action.object ? sent : current,
        isCreated: action.verb === 'create',
        unapplied: `only a server knows what ${quote(subresource)} does`,
      };
    }
    const shape = isScale ? scaleOf : (object: Wire): Wire => object;
    let wanted: Wire;
    try {
      wanted = patch ? patched(action, patch, shape(current), this.#ledger) : sent;
    } catch (error) {
      if (!(error instanceof NeedsServer)) throw error;
      checkGuards(action, recordAt(patch?.body, 'metadata'), current);
      return { reply: shape(this.#save(action, current, marked(current))), unapplied: error.message };
    }
    checkGuards(action, recordAt(wanted, 'metadata'), current);
    const content = addressed(action, key, wanted);
    const after = asUpdated(resource, current, isScale ? withScale(current, content) : content, subresource);
    const stored = isDeepStrictEqual(after, current) ? current : this.#save(action, current, after);
    if (!action.dryRun) this.#ledger.noteChange(action, current, stored);
    return { reply: shape(stored), change: { before: current, after } };
  }

  #save({ resource, dryRun }: DryRunAction, before: Wire, after: Wire): Wire {
    if (dryRun) return after;
    const isReleased =
      valueAt(after, 'metadata', 'deletionTimestamp') !== undefined &&
      listAt(before, 'metadata', 'finalizers').length > 0 &&
      listAt(after, 'metadata', 'finalizers').length === 0;
    if (!isReleased) return this.#view.store.put(resource, before, after);
    this.#view.store.remove(resource, before);
    return after;
  }

  #delete(action: DryRunAction, key: ObjectKey, slot: Slot | undefined): Outcome {
    if (slot && !slot.object) throw notFound(action);
    if (slot?.object) checkGuards(action, recordAt(action.deleteOptions, 'preconditions'), slot.object);
    if (!action.dryRun) this.#view.store.remove(action.resource, slot?.object ?? { metadata: key });
    return { reply: SUCCESS, isCreated: action.verb === 'create' };
  }

  async #deleteAll(action: DryRunAction, signal: AbortSignal): Promise<Outcome> {
    const listing = this.#view.overlay(
      action,
      await this.#view.listBeneath({ ...action, verb: 'list' }, signal),
    );
    if (!action.dryRun) for (const object of listing.items) this.#view.store.remove(action.resource, object);
    return { reply: listReply(action, listing) };
  }
}

/** Counts the patch on the object, so that nobody takes it for a no-op, or the content for its result. */
function marked(object: Wire): Wire {
  const annotations = recordAt(object, 'metadata', 'annotations');
  const count = Number(annotations[UNAPPLIED_PATCHES] ?? 0) + 1;
  return withMetadata(object, { annotations: { ...annotations, [UNAPPLIED_PATCHES]: String(count) } });
}

function generateName(action: DryRunAction, sent: Wire): string {
  const prefix = textAt(sent, 'metadata', 'generateName');
  if (!prefix) throw invalid(action, 'it needs a metadata.name or metadata.generateName');
  return prefix + randomUUID().slice(0, 8);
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
