import {
  cloneObject,
  findCondition,
  hasCause,
  isConflict,
  type KubeObject,
  messageOf,
  type Resource,
  type Stored,
} from '@keelson/core';
import { isBuiltIn, isSameJson } from '@keelson/core/toolkit';
import {
  OWN_TRIGGERS,
  type Reconcile,
  type ReconcileResult,
  requeueDelayOf,
} from '../controller/reconcile.ts';
import type { ObjectEvent } from '../controller/predicates.ts';
import type { Manager } from '../manager/manager.ts';
import type { OperatorManager } from '../operator/operator-manager.ts';
import { type Condition, type Conditioned, setCondition } from './conditions.ts';
import type { EventDetails } from './event-recorder.ts';
import { mutateStatus } from './mutate-status.ts';
import {
  checkOutcome,
  checkSteps,
  type ObjectContext,
  type ObjectOutcome,
  type ObjectSteps,
} from './object-steps.ts';
import { StatusEchoes } from './status-echoes.ts';
import { withFinalizer } from './with-finalizer.ts';

type Reported = Conditioned & { status?: object | undefined };
type Host = Pick<Manager, 'client' | 'cache' | 'eventRecorderFor'> &
  Partial<Pick<OperatorManager, 'name' | 'addRules'>>;

const PAUSED = 'keelson.dev/paused';
const JITTER = 0.1;
const LATE_REPORT_MS = 5000;

/**
 * A `reconcile` that hands your steps their object. It skips an object that is missing, or has the annotation
 * `keelson.dev/paused: "true"`. It runs the flow of `withFinalizer`, and reports each outcome in a condition and an
 * Event. What a step throws is reported too, with its message, and then retried as usual.
 *
 * @example
 * const reconcile = reconcileObject(manager, Websites, {
 *   apply: async (website, { signal }) => ({ status: { url: await dns.upsert(website, signal) } }),
 *   cleanUp: (website, { signal }) => dns.remove(website, signal),
 *   finalizer: 'example.com/dns',
 * });
 * manager.addController({ name: 'websites', for: Websites, reconcile });
 */
export function reconcileObject<T extends KubeObject, Namespaced extends boolean = boolean>(
  manager: Host,
  kind: Resource<T> & { readonly namespaced: Namespaced },
  steps: ObjectSteps<NoInfer<Stored<T, Namespaced>>>,
): Reconcile {
  const resource = kind as Resource as Resource<Reported>;
  checkSteps(resource, steps as ObjectSteps<never>);
  const {
    apply,
    cleanUp,
    finalizer,
    everyMs,
    condition: type = !isBuiltIn(resource.apiVersion) && 'Ready',
  } = steps as unknown as ObjectSteps<Reported>;
  const { client, cache } = manager;
  const events = manager.eventRecorderFor(manager.name ?? `${resource.plural}-controller`);
  const echoes = new StatusEchoes();
  manager.addRules?.([
    ...(type ? [{ resource, subresource: 'status', verbs: ['update'] }] : []),
    ...(finalizer ? [{ resource, verbs: ['patch'] }] : []),
  ]);

  /** Resolves to whether the condition has a new status or reason. */
  async function report(
    object: Reported,
    outcome: ObjectOutcome<Reported>,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { ready = true, reason = reasonFor(ready), message, status } = outcome;
    const edit = (draft: Reported): void => {
      draft.status = { ...draft.status, ...status };
      if (type) setCondition(draft, { type, status: ready, reason, message });
    };
    if (!type && !status) return false;
    const edited = cloneObject(object) as Reported;
    edit(edited);
    if (isSameJson(edited.status, object.status)) return false;
    const editAndExpect = (draft: Reported): void => {
      edit(draft);
      echoes.expect(draft);
    };
    const stored = await mutateStatus(client, resource, object, editAndExpect, { signal });
    if (!type || !stored) return false;
    const [before, after] = [object, edited].map((one) => findCondition(one, type) as Condition | undefined);
    return before?.status !== after?.status || before?.reason !== after?.reason;
  }

  async function runSteps(found: Reported, context: ObjectContext): Promise<ReconcileResult> {
    const { signal } = context;
    // Each step gets a copy, so that its edits cannot pass for the stored state.
    async function applyAndReport(object: Reported): Promise<ReconcileResult> {
      const outcome = checkOutcome(await apply(cloneObject(object) as Reported, context));
      signal.throwIfAborted();
      if (await report(object, outcome, signal)) {
        const { ready = true, reason = reasonFor(ready), message } = outcome;
        context.recordEvent({
          type: outcome.warning ? 'Warning' : 'Normal',
          reason,
          message: message || `${type} is ${ready ? 'True' : 'False'}.`,
        });
      }
      const pollMs = everyMs === undefined ? Infinity : everyMs * (1 + JITTER * (2 * Math.random() - 1));
      const requeueAfterMs = Math.min(requeueDelayOf(outcome) ?? Infinity, pollMs);
      return requeueAfterMs === Infinity ? {} : { requeueAfterMs };
    }
    if (!finalizer) return found.metadata?.deletionTimestamp ? {} : applyAndReport(found);
    return withFinalizer(client, resource, found, finalizer, {
      apply: applyAndReport,
      async cleanUp(object) {
        const result = await cleanUp?.(cloneObject(object) as Reported, context);
        if (requeueDelayOf(result) !== undefined)
          await report(object, { ready: false, reason: 'Deleting' }, signal);
        return result;
      },
      signal,
    });
  }

  const reconcile: Reconcile = async (key, { signal, logger }) => {
    const object = await cache.find(resource, key, { signal });
    if (!object) return echoes.forget(key);
    if (isPaused(object)) return logger.info({}, `Skipped, because of the annotation ${PAUSED}`);
    const recordEvent = (event: EventDetails): void => events.record(object, event);
    try {
      return await runSteps(object, { signal, logger, recordEvent });
    } catch (error) {
      const hasTimedOut = signal.aborted && signal.reason?.name === 'TimeoutError';
      // A stop, or a race with another writer, says nothing about the object.
      if ((signal.aborted && !hasTimedOut) || (isConflict(error) && !hasCause(error, 'FieldManagerConflict')))
        throw error;
      const reason = object.metadata?.deletionTimestamp ? 'CleanUpFailed' : 'ReconcileFailed';
      const failure = { reason, message: messageOf(error) };
      recordEvent({ type: 'Warning', ...failure });
      await report(
        object,
        { ready: false, ...failure },
        hasTimedOut ? AbortSignal.timeout(LATE_REPORT_MS) : signal,
      ).catch((err: unknown) => logger.warn({ err }, 'The failure could not be written to the status'));
      throw error;
    }
  };
  const triggers = (event: ObjectEvent<KubeObject>): boolean | undefined => {
    if (event.type !== 'modified') return undefined;
    const [previous, object] = [event.previous, event.object] as [KubeObject, KubeObject];
    if (isPaused(previous) !== isPaused(object)) return true;
    return echoes.isEcho(previous, object) ? false : undefined;
  };
  return Object.assign(reconcile, { [OWN_TRIGGERS]: triggers });
}

function reasonFor(ready: boolean): string {
  return ready ? 'Reconciled' : 'Progressing';
}

function isPaused({ metadata }: KubeObject): boolean {
  return metadata?.annotations?.[PAUSED] === 'true';
}
