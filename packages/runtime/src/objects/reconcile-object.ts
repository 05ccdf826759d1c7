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
import { checkChoice, checkDuration, isBuiltIn, isRecord, isSameJson, quote } from '@keelson/core/toolkit';
import {
  OWN_TRIGGERS,
  type Reconcile,
  type ReconcileContext,
  type ReconcileResult,
  requeueDelayOf,
} from '../controller/reconcile.ts';
import type { ObjectEvent } from '../controller/predicates.ts';
import type { Manager } from '../manager/manager.ts';
import type { OperatorManager } from '../operator/operator-manager.ts';
import { type Condition, type Conditioned, setCondition } from './conditions.ts';
import type { EventDetails } from './event-recorder.ts';
import { checkFinalizer } from './finalizers.ts';
import { mutateStatus } from './mutate-status.ts';
import { StatusEchoes } from './status-echoes.ts';
import { withFinalizer } from './with-finalizer.ts';

export interface ObjectContext extends ReconcileContext {
  /** Records an Event about the object. */
  recordEvent: (event: EventDetails) => void;
}

type StatusOf<T> = T extends { status?: infer Status } ? Omit<NonNullable<Status>, 'conditions'> : never;

/** How a step went. Returning nothing is the same as `{ ready: true }`. */
export interface ObjectOutcome<T> extends ReconcileResult {
  /** The status of the condition. Default: true. */
  ready?: boolean | undefined;
  /** One CamelCase word. Default: `Reconciled`, or `Progressing` if it is not ready. */
  reason?: string | undefined;
  message?: string | undefined;
  /** Makes the Event a warning, for a state that someone must act on. */
  warning?: boolean | undefined;
  /** Fields to set in the status, in the same write as the condition. `undefined` removes one. */
  status?: { [Field in keyof StatusOf<T>]?: StatusOf<T>[Field] | undefined } | undefined;
}

type Step<T, Result> = (object: T, context: ObjectContext) => Result | void | Promise<Result | void>;

export interface ObjectSteps<T> {
  /** Reconciles an object that is neither paused nor being deleted. */
  apply: Step<T, ObjectOutcome<T>>;
  /** Undoes what `apply` did, before the object goes. Return `requeueAfterMs` if it is not finished yet. */
  cleanUp?: Step<T, ReconcileResult> | undefined;
  /** Holds the object until `cleanUp` is done, such as `example.com/dns`. Give both or neither. */
  finalizer?: string | undefined;
  /** The type of the condition, or `false` for none. Default: `Ready`, but none on a built-in kind. */
  condition?: string | false | undefined;
  /** Runs `apply` again after about this long, to notice changes in an outside system. */
  everyMs?: number | undefined;
}

type Reported = Conditioned & { status?: object | undefined };
type Host = Pick<Manager, 'client' | 'cache' | 'eventRecorderFor'> &
  Partial<Pick<OperatorManager, 'name' | 'addRules'>>;

const PAUSED = 'keelson.dev/paused';
const JITTER = 0.1;
const LATE_REPORT_MS = 5000;
const OUTCOME_FIELDS = ['ready', 'reason', 'message', 'warning', 'status', 'requeueAfterMs'];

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

function checkSteps(resource: Resource, steps: ObjectSteps<never>): void {
  if (typeof resource?.plural !== 'string')
    throw new TypeError(`reconcileObject needs a resource such as Pods, but got ${quote(resource)}.`);
  if (typeof steps?.apply !== 'function') throw new TypeError('reconcileObject needs an apply function.');
  // A misspelt cleanUp would never run.
  for (const name of Object.keys(steps))
    checkChoice('An option of reconcileObject', name, [
      'apply',
      'cleanUp',
      'finalizer',
      'condition',
      'everyMs',
    ]);
  const { cleanUp, finalizer, everyMs } = steps;
  if ((typeof cleanUp === 'function') !== (finalizer !== undefined))
    throw new TypeError(
      'cleanUp and finalizer go together. Pass a function, and a name such as "example.com/dns".',
    );
  if (finalizer !== undefined) checkFinalizer(finalizer);
  checkDuration('everyMs', everyMs);
  if (everyMs === 0) throw new RangeError('everyMs must be above 0. To run only on changes, leave it out.');
}

/** An `apply` that returns some other value, such as `false` or an object that it wrote, must not pass for ready. */
function checkOutcome(outcome: unknown): ObjectOutcome<Reported> {
  if (outcome === undefined) return {};
  const field = isRecord(outcome) && Object.keys(outcome).find((name) => !OUTCOME_FIELDS.includes(name));
  if (isRecord(outcome) && !field) return outcome;
  throw new TypeError(
    `apply must return nothing or { ${OUTCOME_FIELDS.join(', ')} }, but returned ${field ? `the field ${quote(field)}` : quote(outcome)}.`,
  );
}
