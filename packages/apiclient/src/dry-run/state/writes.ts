import { keyOf, toWire } from '@keelson/core';
import { isSameJson, nodeCrypto } from '@keelson/core/toolkit';
import { listAt, textAt, valueAt, type Wire } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import type { Outcome } from '../outcome.ts';
import { invalid } from '../api-errors.ts';
import { type Plan, planWrite } from './plan.ts';
import { listReply } from './reads.ts';
import { scaleOf } from './scale.ts';
import { ServerCheck } from './server-check.ts';
import { asTerminating } from './stored-form.ts';
import type { View } from './view.ts';

const NO_SERVER = 'this dry run sends no write to a server';

/** Carries out writes on the simulated state: it plans each, lets the server check it if it can, and stores it. */
export class Writes {
  readonly #view: View;
  readonly #honorFinalizers: boolean;
  readonly #server: ServerCheck | undefined;

  constructor(view: View, honorFinalizers: boolean) {
    this.#view = view;
    this.#honorFinalizers = honorFinalizers;
    this.#server = view.getter?.handleWriteAction && new ServerCheck(view);
  }

  async perform(action: DryRunAction, signal: AbortSignal): Promise<Outcome> {
    const { verb, resource, namespace, subresource, object = {} } = action;
    if (verb === 'deletecollection') return this.#deleteAll(action, signal);
    const isReview = resource.kind.endsWith('Review') && resource.apiVersion.includes('.k8s.io/');
    if (verb === 'create' && !subresource && isReview) {
      return {
        reply: toWire(resource, object),
        isCreated: true,
        unapplied: 'only a server can answer a review',
      };
    }
    const key = keyOf({ metadata: { namespace, name: action.name ?? generateName(action) } });
    const [view, server] = [this.#view, this.#server];
    if (!server) {
      return view.withSlot(resource, key, signal, (slot) => ({
        ...this.#commit(action, planWrite(action, key, slot)),
        unverified: NO_SERVER,
      }));
    }
    // If another write is stored while the server answers, the plan is stale.
    for (;;) {
      const { planned, seen } = await view.withSlot(resource, key, signal, (slot) => ({
        planned: planWrite(action, key, slot),
        seen: view.store.recall(resource, key),
      }));
      const { plan, unverified } = await server.check(
        { ...action, ...key },
        planned,
        seen !== undefined,
        signal,
      );
      signal.throwIfAborted();
      if (view.store.recall(resource, key) === seen) return { ...this.#commit(action, plan), unverified };
    }
  }

  #commit(action: DryRunAction, plan: Plan): Outcome {
    if (plan.type === 'reply') return plan.outcome;
    if (plan.type === 'delete') {
      const held = this.#delete(action, plan.before);
      const details = {
        name: action.name,
        kind: action.resource.plural,
        uid: valueAt(plan.before, 'metadata', 'uid'),
      };
      const success = { apiVersion: 'v1', kind: 'Status', status: 'Success', details };
      return action.verb === 'create' ? { reply: success, isCreated: true } : { reply: held ?? success };
    }
    const { after } = plan;
    if (plan.type === 'create') {
      return { reply: this.#save(action, undefined, after), isCreated: action.verb !== 'update' };
    }
    const { before, unapplied, conflict } = plan;
    if (conflict) throw conflict;
    const stored = this.#save(action, before, after);
    const reply = action.subresource === 'scale' ? scaleOf(stored) : stored;
    return unapplied === undefined ? { reply, change: { before, after } } : { reply, unapplied };
  }

  #save({ resource, dryRun }: DryRunAction, before: Wire | undefined, after: Wire): Wire {
    if (dryRun || isSameJson(before, after)) return after;
    const isReleased = isTerminating(after) && hasFinalizers(before) && !hasFinalizers(after);
    if (!before || !isReleased) return this.#view.store.put(resource, before, after);
    this.#view.store.remove(resource, before);
    return after;
  }

  /** Returns the object if its finalizers hold it. */
  #delete(action: DryRunAction, object: Wire): Wire | undefined {
    if (this.#honorFinalizers && hasFinalizers(object)) {
      return isTerminating(object) ? object : this.#save(action, object, asTerminating(object));
    }
    if (!action.dryRun) this.#view.store.remove(action.resource, object);
    return undefined;
  }

  async #deleteAll(action: DryRunAction, signal: AbortSignal): Promise<Outcome> {
    const beneath = await this.#view.listBeneath({ ...action, verb: 'list' }, signal);
    const listing = this.#view.overlay(action, beneath);
    for (const object of listing.items) this.#delete(action, object);
    const unverified = this.#server ? 'the delete of a collection is never sent' : NO_SERVER;
    return { reply: listReply(action, listing), unverified };
  }
}

function isTerminating(object: Wire): boolean {
  return valueAt(object, 'metadata', 'deletionTimestamp') !== undefined;
}

function hasFinalizers(object: Wire | undefined): boolean {
  return listAt(object, 'metadata', 'finalizers').length > 0;
}

/** At most 63 characters, like the server's. */
function generateName(action: DryRunAction): string {
  const prefix = textAt(action.object, 'metadata', 'generateName');
  if (!prefix) throw invalid(action, 'it needs a metadata.name or metadata.generateName');
  return prefix.slice(0, 55) + nodeCrypto().randomUUID().slice(0, 8);
}
