import {
  asKubeError,
  ClusterRoles,
  CustomResourceDefinitions,
  fromWire,
  groupOf,
  type KubeObject,
  Namespaces,
  PriorityClasses,
  type Resource,
  Roles,
  ServiceAccounts,
} from '@keelson/core';
import { describeObject, isSameJson } from '@keelson/core/toolkit';
import jsonPatch from 'fast-json-patch';
import { recordAt, serverMetadataOf, textAt, valueAt, type Wire, withMetadata } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import type { Plan } from './plan.ts';
import { scaleOf } from './scale.ts';
import { asCreated, asUpdated } from './stored-form.ts';
import { adopt, type View } from './view.ts';

/** The plan as the server would carry it out or, if it cannot judge, as it was and with the reason. */
interface Checked {
  plan: Plan;
  unverified?: string;
}

type Write = Exclude<Plan, { type: 'reply' }>;

const RUNTIME_CLASS = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', namespaced: false };
// How the server and its built-in admission say that something which a write depends on does not exist.
const DEPENDENCIES = [
  [Namespaces, /^namespaces "(.+)" not found$/],
  [ServiceAccounts, /serviceaccount "(.+)" not found$/],
  [PriorityClasses, /no PriorityClass with name (\S+) was found$/],
  [RUNTIME_CLASS, /RuntimeClass "(.+)" not found$/],
  [Roles, /^role\S* "(.+)" not found$/],
  [ClusterRoles, /^(?:cluster)?role\S* "(.+)" not found$/],
] as const;

/** Has the server dry-run each write. The server knows nothing of earlier simulated writes, so this makes up for them. */
export class ServerCheck {
  readonly #view: View;

  constructor(view: View) {
    this.#view = view;
  }

  /** `isTouched` means that a simulated state of the object hides the server's. */
  async check(action: DryRunAction, plan: Plan, isTouched: boolean, signal: AbortSignal): Promise<Checked> {
    if (plan.type === 'reply') return { plan };
    const checked = await this.#check(action, plan, isTouched, signal);
    return typeof checked === 'string' ? { plan, unverified: checked } : { plan: checked };
  }

  async #check(
    action: DryRunAction,
    plan: Write,
    isTouched: boolean,
    signal: AbortSignal,
  ): Promise<Plan | string> {
    const { resource, namespace, name } = action;
    if (await this.#hasSimulatedSchema(resource, signal)) return 'its CRD is new or changed in the dry run';
    const live = isTouched
      ? await this.#readLive({ verb: 'get', resource, namespace, name }, signal)
      : undefined;
    if (isTouched && plan.type === 'create' && live) return 'the object was deleted only in the dry run';
    if (isTouched && plan.type !== 'create' && uidOf(live) !== uidOf(plan.before))
      return 'the object exists only in the dry run';
    if (live && 'unapplied' in plan) return 'an earlier write has changed the object only in the dry run';
    let reply: KubeObject | undefined;
    try {
      const request = live ? rebased(action, plan, live) : action;
      reply = await this.#view.getter?.handleWriteAction?.(request, { signal });
    } catch (error) {
      const missing = this.#simulatedDependencyIn(error, namespace);
      if (missing === undefined) throw error;
      return `it depends on ${missing}, which exists only in the dry run`;
    }
    if (reply === undefined) return 'the getter does not handle this write';
    if (plan.type === 'delete' || action.subresource === 'scale') return plan;
    const stored = adopt(resource, reply);
    if (plan.type === 'create')
      return { ...plan, after: asCreated(resource, stored, serverMetadataOf(stored)) };
    const { before, conflict } = plan;
    if (!live) {
      const after = withMetadata(stored, { resourceVersion: textAt(before, 'metadata', 'resourceVersion') });
      return { type: 'change', before, after };
    }
    const managedFields = valueAt(plan.after, 'metadata', 'managedFields');
    const after = withMetadata(asUpdated(resource, before, stored, action.subresource), { managedFields });
    return { type: 'change', before, after, conflict };
  }

  async #readLive(action: DryRunAction, signal: AbortSignal): Promise<Wire | undefined> {
    return (await this.#view.getBeneath(action, signal))?.object;
  }

  /** The server would judge the object by its old schema, and drop the new fields. */
  async #hasSimulatedSchema({ apiVersion, plural }: Resource, signal: AbortSignal): Promise<boolean> {
    const name = `${plural}.${groupOf(apiVersion)}`;
    const simulated = this.#view.store.recall(CustomResourceDefinitions, { name })?.object;
    if (!simulated) return false;
    const live = await this.#readLive({ verb: 'get', resource: CustomResourceDefinitions, name }, signal);
    return !isSameJson(simulated['spec'], live?.['spec']);
  }

  #simulatedDependencyIn(error: unknown, namespace: string | undefined): string | undefined {
    const message = asKubeError(error)?.serverMessage ?? '';
    for (const [kind, pattern] of DEPENDENCIES) {
      const name = pattern.exec(message)?.[1];
      const key = name && (kind.namespaced ? { namespace, name } : { name });
      if (key && this.#view.store.recall(kind, key)?.object) return describeObject(kind, key);
    }
    return undefined;
  }
}

function uidOf(object: Wire | undefined): string | undefined {
  return object && (textAt(object, 'metadata', 'uid') ?? '');
}

/** A write with the same verb that takes the server's object to the planned state. Its guards were checked here. */
function rebased(action: DryRunAction, plan: Write, live: Wire): DryRunAction {
  if (plan.type === 'delete') {
    return { ...action, deleteOptions: { ...action.deleteOptions, preconditions: {} } };
  }
  const shape = action.subresource === 'scale' ? scaleOf : recordAt;
  const wanted = shape(withMetadata(plan.after, serverMetadataOf(live)));
  if (action.verb === 'update') return { ...action, object: fromWire(action.resource, wanted) };
  return {
    ...action,
    force: undefined,
    patch: { type: 'json', body: jsonPatch.compare(shape(live), wanted) },
  };
}
