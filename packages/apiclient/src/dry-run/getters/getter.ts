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
  /** Changes after the `resourceVersion` of a list. Without it, watches show only simulated changes. */
  handleWatchAction?(
    action: DryRunAction,
    options?: Abortable,
  ): AsyncIterable<WatchEvent<KubeObject>> | undefined;
  /**
   * Judges a create, update, patch, delete or eviction, and must store nothing. It answers with the object as it
   * would be stored (any object, for a delete or an eviction), or throws the API error.
   */
  handleWriteAction?(action: DryRunAction, options?: Abortable): Answer<KubeObject>;
  /** The text at a path that is no object: discovery, `/version`, `/openapi`, a health endpoint or a pod's log. */
  handlePath?(path: string, options?: Abortable): Answer<string>;
}
