import type { Abortable, KubeObject, WatchEvent } from '@keelson/core';
import type { DryRunAction } from '../action.ts';

type Answer<T> = T | undefined | Promise<T | undefined>;

/** What a getter answers to a list. The dry-run client applies the selectors. */
export type DryRunList =
  | readonly KubeObject[]
  | { items: readonly KubeObject[]; resourceVersion?: string | undefined };

/** The state that a dry run starts from. Each method returns `undefined` for "not handled", and throws to fail the call. */
export interface DryRunGetter {
  /** Is also asked before a write, to learn what it would change. Throw a 404 for an object that is known to be absent. */
  handleGetAction(action: DryRunAction, options?: Abortable): Answer<KubeObject>;
  handleListAction(action: DryRunAction, options?: Abortable): Answer<DryRunList>;
  /** Changes after the `resourceVersion` of a list. Without it, watches show only pretended changes. */
  handleWatchAction?(
    action: DryRunAction,
    options?: Abortable,
  ): AsyncIterable<WatchEvent<KubeObject>> | undefined;
  /** The text at a path that is no object: discovery, `/version`, `/openapi`, a health endpoint or a pod's log. */
  handlePath?(path: string, options?: Abortable): Answer<string>;
}
