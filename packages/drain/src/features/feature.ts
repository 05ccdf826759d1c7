import type { V1Node, V1Pod } from '@kubernetes/client-node';
import type { Abortable, KubeClient, Reader } from '@keelson/core';
import type { DrainContext, Hooks } from '../engine/context.ts';
import type { Edit } from '../engine/edit.ts';
import type { NoSurge } from '../engine/report.ts';
import type { PodView } from '../filters/classifier.ts';
import type { DrainOptions } from '../options.ts';

/** Everything about one feature of a drain. Each part is optional. */
export interface Feature {
  /** Hides from the filters what the feature has changed on a pod. */
  viewForFilters?: PodView;
  /** Reads what it needs to know about the pods that would be evicted, which come in the order of eviction. */
  plan?: (
    context: PlanContext,
    pods: readonly V1Pod[],
  ) => Promise<FeaturePlan | undefined> | FeaturePlan | undefined;
  /** Returns nothing if the options leave the feature off. */
  run?: (drain: DrainContext, options: RunOptions) => Hooks | undefined;
  /** Annotations that are out of date when a schedulable node is cordoned. The cordon removes them. */
  staleMarks?: readonly string[];
  undo?: Undo;
}

/** A drain's options, with those that only other parts of this package set. */
export interface RunOptions extends DrainOptions {
  /** Asked with `otherwise: 'evict'`, just before a surge. A reason means that the surge is not tried. */
  whySurgeCannotFit?: ((pod: V1Pod, drain: DrainContext) => Promise<string | undefined>) | undefined;
}

export interface PlanContext {
  client: Reader;
  options: DrainOptions;
  signal: AbortSignal;
  /** Whether that node is drained at the same time. True for the planned node itself. */
  isDraining: (nodeName: string | undefined) => boolean;
}

/** Pure functions over what `plan` has read. Each is called for every pod that would be evicted. */
export interface FeaturePlan {
  beforeBudgets?: (pod: V1Pod) => PlanChange | undefined;
  afterBudgets?: (pod: V1Pod, isBlocked: boolean) => PlanChange | undefined;
}

export interface PlanChange {
  /** Takes the place of the pod's eviction, and of whatever blocked that. */
  instead?: { action: 'surge' | 'delete'; verdict: 'ready' | 'slow'; message: string };
  noSurge?: NoSurge;
  warning?: string;
}

/** How `uncordonNode` removes what the feature left. Each part must be safe to repeat. */
interface Undo {
  /** Resolves to whether anything changed. */
  pods?: (
    client: Pick<KubeClient, 'get' | 'list' | 'patch'>,
    nodeName: string,
    options: Abortable,
  ) => Promise<boolean>;
  /** The types of the node's conditions to remove. */
  conditions?: (node: V1Node) => string[];
  /** The edits of all features go out in one write. */
  node?: (node: V1Node) => Edit | undefined;
}
