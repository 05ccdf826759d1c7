import type { KubeObject, Patch, Resource, WriteOptions } from '@keelson/core';
import type { V1DeleteOptions } from '@kubernetes/client-node';

/** One call to a dry-run client, in the words of RBAC: an eviction is a `create` of the subresource `eviction`. */
export interface DryRunAction {
  /** `connect` stands for `exec`, `attach`, `proxy` and whatever else can have effects without being a write. */
  verb: 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete' | 'deletecollection' | 'connect';
  resource: Resource;
  namespace?: string | undefined;
  name?: string | undefined;
  subresource?: string | undefined;
  labelSelector?: string | undefined;
  fieldSelector?: string | undefined;
  /** Where a watch starts. */
  resourceVersion?: string | undefined;
  /** What a create or an update sent. */
  object?: KubeObject | undefined;
  patch?: Patch | undefined;
  fieldManager?: string | undefined;
  fieldValidation?: WriteOptions['fieldValidation'];
  /** Of an apply. */
  force?: boolean | undefined;
  /** Of a delete or an eviction. */
  deleteOptions?: V1DeleteOptions | undefined;
  /** The caller itself asked for a dry run, so the write is not even remembered. */
  dryRun?: boolean | undefined;
}

/** An entry of `actions`. It holds no Secret value. */
export interface RecordedAction extends DryRunAction {
  /** For an update or a patch, one line per changed field. Empty if nothing changed. */
  diff?: string | undefined;
  /** Why only a server could compute this write. The simulated state does not show its content. */
  unapplied?: string | undefined;
  /** Why no server has judged this write, so that it was only simulated. */
  unverified?: string | undefined;
  /** The reason why the call failed, such as `NotFound`. */
  error?: string | undefined;
}

/**
 * Intercepts a call, and may be async. It returns the reply (an object; for a list, an array or `{ items }`; for a
 * watch, an async iterable of events; for a log, text), returns `undefined` to pass the call on, or throws to fail it.
 */
export type Reactor = (action: DryRunAction) => unknown;

export async function firstReply(
  reactors: readonly Reactor[],
  action: DryRunAction,
): Promise<object | string | undefined> {
  for (const reactor of reactors) {
    const reply = await reactor(action);
    if (typeof reply === 'string' || (typeof reply === 'object' && reply !== null)) return reply;
  }
  return undefined;
}
