import { isDeepStrictEqual } from 'node:util';
import {
  asKubeError,
  CustomResourceDefinitions,
  fromWire,
  groupOf,
  type KubeObject,
  type Resource,
} from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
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

// How the server and its built-in admission name a namespace, account, role or class that a write depends on.
const MISSING = /"([^"]+)" not found|no PriorityClass with name (\S+) was found/g;

/** Has the server dry-run each write. The server knows nothing of earlier simulated writes, so this makes up for them. */
export class ServerCheck {
  readonly #view: View;
  readonly #createdNames = new Set<string | undefined>();

  constructor(view: View) {
    this.#view = view;
  }

  /** `isTouched` means that a simulated state of the object hides the server's. */
  async check(action: DryRunAction, plan: Plan, isTouched: boolean, signal: AbortSignal): Promise<Checked> {
    if (plan.type === 'reply') return { plan };
    const checked = await this.#check(action, plan, isTouched, signal);
    if (plan.type === 'create' && !action.dryRun) this.#createdNames.add(action.name);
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
    if (isTouched && plan.type !== 'create' && !live) return 'the object exists only in the dry run';
    if (live && 'unapplied' in plan) return 'an earlier write has changed the object only in the dry run';
    let reply: KubeObject | undefined;
    try {
      const request = live ? rebased(action, plan, live) : action;
      reply = await this.#view.getter?.handleWriteAction?.(request, { signal });
    } catch (error) {
      const missing = this.#simulatedDependencyIn(error);
      if (missing === undefined) throw error;
      return `it depends on ${quote(missing)}, which exists only in the dry run`;
    }
    if (reply === undefined) return 'the getter does not handle this write';
    if (plan.type === 'delete' || action.subresource === 'scale') return plan;
    const stored = adopt(resource, reply);
    if (plan.type === 'create')
      return { ...plan, after: asCreated(resource, stored, serverMetadataOf(stored)) };
    const { before, appliedFields } = plan;
    if (!live) {
      const after = withMetadata(stored, { resourceVersion: textAt(before, 'metadata', 'resourceVersion') });
      return { type: 'change', before, after };
    }
    const content = withMetadata(stored, { managedFields: valueAt(plan.after, 'metadata', 'managedFields') });
    return {
      type: 'change',
      before,
      after: asUpdated(resource, before, content, action.subresource),
      appliedFields,
    };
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
    return !isDeepStrictEqual(simulated['spec'], live?.['spec']);
  }

  #simulatedDependencyIn(error: unknown): string | undefined {
    const { code, serverMessage = '' } = asKubeError(error) ?? {};
    if (code !== 403 && code !== 404) return undefined;
    const names = [...serverMessage.matchAll(MISSING)].map(([, quoted, bare]) => quoted ?? bare);
    return names.find((name) => this.#createdNames.has(name));
  }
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
