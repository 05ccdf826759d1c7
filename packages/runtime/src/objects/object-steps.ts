import type { Resource } from '@keelson/core';
import { checkChoice, checkDuration, isRecord, quote } from '@keelson/core/toolkit';
import type { ReconcileContext, ReconcileResult } from '../controller/reconcile.ts';
import type { EventDetails } from './event-recorder.ts';
import { checkFinalizer } from './finalizers.ts';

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

const OUTCOME_FIELDS = ['ready', 'reason', 'message', 'warning', 'status', 'requeueAfterMs'];

export function checkSteps(resource: Resource, steps: ObjectSteps<never>): void {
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
  if (steps.condition !== false && hasNoStatus(resource))
    throw new TypeError(
      `${resource.kind} has no place for a condition. Define it with conditions: true, or pass condition: false.`,
    );
  checkDuration('everyMs', everyMs);
  if (everyMs === 0) throw new RangeError('everyMs must be above 0. To run only on changes, leave it out.');
}

/** An `apply` that returns some other value, such as `false` or an object that it wrote, must not pass for ready. */
export function checkOutcome<T>(outcome: ObjectOutcome<T> | void): ObjectOutcome<T> {
  if (outcome === undefined) return {};
  const field = isRecord(outcome) && Object.keys(outcome).find((name) => !OUTCOME_FIELDS.includes(name));
  if (isRecord(outcome) && !field) return outcome;
  throw new TypeError(
    `apply must return nothing or { ${OUTCOME_FIELDS.join(', ')} }, but returned ${field ? `the field ${quote(field)}` : quote(outcome)}.`,
  );
}

/** Only a resource from `defineCustomResource` shows it. */
function hasNoStatus({
  apiVersion,
  definition,
}: Resource & {
  definition?: { versions: Record<string, { status?: unknown; conditions?: unknown }> };
}): boolean {
  const version = definition?.versions[apiVersion.replace(/.*\//, '')];
  return version !== undefined && !version.status && !version.conditions;
}
