import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { Abortable, KubeClient, KubeObject, Resource } from '@keelson/core';
import type { PendingPod } from '../facts/pending-pod.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Edit } from '../live/edit.ts';
import type { DrainReport, DrainProgress, DrainWait, PodState } from '../report.ts';
import type { NoSurge } from '../surge/decide.ts';
import type { TimedCondition } from '../live/until.ts';
import type { View, WatchSelection } from '../live/watches.ts';

export type { DrainClient } from '../options.ts';

/** What a feature may see and do while a drain runs. Nothing here can make a pod count as gone. */
export interface DrainContext {
  readonly client: Pick<KubeClient, 'get' | 'list' | 'patch'>;
  readonly nodeName: string;
  /** Aborts when the drain ends. */
  readonly signal: AbortSignal;
  /** The node as it was last read. Absent once it is deleted. */
  readonly node: V1Node | undefined;
  /** The node is unreachable, and the caller chose not to wait for it. */
  readonly isAbandoned: boolean;
  /** No pod had to leave when this call began. */
  readonly wasEmpty: boolean;
  /** This step ran out of time and another will follow, so nothing is to be undone. */
  readonly isPaused: boolean;
  readonly checkpoint: Checkpoint;

  /** The pods that are on the node, as far as the drain knows. */
  pods(): V1Pod[];
  /** Whether the pod has arrived on this node since the drain began. */
  isNewcomer(pod: V1Pod): boolean;
  /** Whether this drain, or one that shares its watches, is emptying that node. */
  isDraining(nodeName: string | undefined): boolean;

  /** Keeps a selection up to date until the signal aborts. Errors of an optional one are not reported. */
  follow<T extends KubeObject>(
    resource: Resource<T>,
    selection: WatchSelection,
    options: { signal: AbortSignal; isOptional?: boolean },
  ): View<T>;
  /** Checks the condition whenever the node, its pods or a followed selection change. */
  until(condition: TimedCondition, signal: AbortSignal): Promise<void>;

  /** Retries an idempotent step through outages. */
  retry<T>(step: () => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Like `retry`, within the drain's `concurrency`. */
  request<T>(step: () => Promise<T>, signal: AbortSignal): Promise<T>;
  /** Retries a write to the node. One that is under way at an abort may finish, so that a rollback sees it. */
  writeNode<T>(write: (options: Abortable) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Edits the node that the drain began with, and never a new node with the same name. */
  editNode(decide: (node: V1Node) => Edit | undefined, signal?: AbortSignal): Promise<void>;
  /** Reads `node` again. It becomes absent if a new node has taken its name. */
  refreshNode(signal: AbortSignal): Promise<void>;
  /** Runs a step after a failure or abort, with its own deadline. If it fails, the report gets a warning. */
  cleanUp(what: string, step: (signal: AbortSignal) => Promise<unknown>): Promise<void>;
  readonly hasCleanUpFailed: boolean;

  emit(step: DrainProgress): void;
  warn(message: string): void;
  showWait(wait: DrainWait | undefined): void;
  /** Adds to the report. */
  note(notes: ReportNotes): void;
}

export type ReportNotes = Partial<Pick<DrainReport, 'rolledBack' | 'replacements'>>;
export interface PodNotes {
  surged?: boolean;
  noSurge?: NoSurge | undefined;
}

/** One pod whose turn it is to leave. */
export interface PodTurn {
  /** Its latest known state. */
  readonly pod: V1Pod;
  readonly state: PodState | undefined;
  show(state: 'pending' | 'replacing', message?: string, pendingPod?: PendingPod): void;
  /** Adds to the pod's report. */
  note(notes: PodNotes): void;
  /** Deletes the pod, bypassing its budgets, which the report then lists. */
  delete(signal: AbortSignal): Promise<void>;
}

/** Makes one pod leave. The signal aborts if it leaves by itself, its turn is over, or the drain ends. */
export type Removal = (signal: AbortSignal) => Promise<void>;

/** How a feature takes part in one drain. */
export interface Hooks {
  /** Wraps the drain, once no pod is refused. */
  around?: (next: () => Promise<void>) => Promise<void>;
  /** Called instead if a step fails before it reaches `around`, since earlier steps may have left something. */
  afterEarlyFailure?: () => Promise<void>;
  /** Wraps each pod's eviction. An error fails that pod, and a `GiveUp` ends the drain at once. */
  remove?: (turn: PodTurn, signal: AbortSignal, next: Removal) => Promise<void>;
  /** Waits for something more once the node is empty. If a pod arrives, the signal aborts and it is called again. */
  afterwards?: (signal: AbortSignal) => Promise<void>;
}
