import type { V1Pod } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { podListToString } from '../facts/pod-list-to-string.ts';

const BUDGET_SENTENCE = "Cannot evict pod as it would violate the pod's disruption budget.";
const FAILURES_SHOWN = 5;
const PODS_SHOWN = 3;

/** The state of each pod after one pass of `DrainHelper.evictPods`. */
export class EvictionResult {
  /** Evicted, in this pass or before, and not yet gone. */
  readonly podsDeletionTimestampSet: V1Pod[];
  /** By the reason why the eviction failed. */
  readonly podsFailedEviction: Map<string, V1Pod[]>;
  /** Of a higher order than some pod that is still there. */
  readonly podsToTriggerEvictionLater: V1Pod[];
  readonly podsToWaitCompletedNow: V1Pod[];
  readonly podsToWaitCompletedLater: V1Pod[];
  /** Already gone, or replaced under the same name. */
  readonly podsNotFound: V1Pod[];
  readonly podsIgnored: V1Pod[];

  constructor(pods: Partial<Omit<EvictionResult, 'drainCompleted' | 'conditionMessage'>> = {}) {
    this.podsDeletionTimestampSet = pods.podsDeletionTimestampSet ?? [];
    this.podsFailedEviction = pods.podsFailedEviction ?? new Map();
    this.podsToTriggerEvictionLater = pods.podsToTriggerEvictionLater ?? [];
    this.podsToWaitCompletedNow = pods.podsToWaitCompletedNow ?? [];
    this.podsToWaitCompletedLater = pods.podsToWaitCompletedLater ?? [];
    this.podsNotFound = pods.podsNotFound ?? [];
    this.podsIgnored = pods.podsIgnored ?? [];
  }

  /** True if no pod is left to evict or to wait for. */
  drainCompleted(): boolean {
    const open = [
      this.podsDeletionTimestampSet,
      this.podsToTriggerEvictionLater,
      this.podsToWaitCompletedNow,
      this.podsToWaitCompletedLater,
    ];
    return this.podsFailedEviction.size === 0 && open.every((pods) => pods.length === 0);
  }

  /** What the drain still waits for, worded as Cluster API words it. Empty once it is complete. */
  conditionMessage(startTime: Date | string): string {
    if (this.drainCompleted()) return '';
    const startedAt = toMillis(startTime);
    if (startedAt === undefined)
      throw new TypeError(`startTime must be a Date or an RFC 3339 time, but is ${quote(startTime)}.`);
    const unlessEmpty = (
      pods: V1Pod[],
      line: (pods: V1Pod[], text: string) => string,
      text: string,
    ): string[] => (pods.length > 0 ? [line(pods, text)] : []);
    return [
      `Drain not completed yet (started at ${new Date(startedAt).toISOString().replace(/\.\d+/, '')}):`,
      ...unlessEmpty(
        this.podsDeletionTimestampSet,
        bullet,
        'deletionTimestamp set, but still not removed from the Node',
      ),
      ...failureLines(this.podsFailedEviction),
      ...unlessEmpty(this.podsToWaitCompletedNow, bullet, 'waiting for completion'),
      ...unlessEmpty(this.podsToTriggerEvictionLater, outlook, 'the following Pods will be evicted'),
      ...unlessEmpty(
        this.podsToWaitCompletedLater,
        outlook,
        'waiting for the following Pods to complete without eviction',
      ),
    ].join('\n');
  }
}

function failureLines(failures: Map<string, V1Pod[]>): string[] {
  const sorted = [...failures].toSorted(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const lines = sorted.slice(0, FAILURES_SHOWN).map(([message, pods]) => {
    const text = message.replaceAll(BUDGET_SENTENCE, BUDGET_SENTENCE.toLowerCase());
    return bullet(
      pods,
      text.startsWith(BUDGET_SENTENCE.toLowerCase()) ? text : `failed to evict Pod, ${text}`,
    );
  });
  if (sorted.length <= FAILURES_SHOWN) return lines;
  const others = sorted.slice(FAILURES_SHOWN).reduce((sum, [, pods]) => sum + pods.length, 0);
  return [...lines, `* ${others} ${others === 1 ? 'Pod' : 'Pods'} with other issues`];
}

function bullet(pods: V1Pod[], text: string): string {
  return `* ${pods.length > 1 ? 'Pods' : 'Pod'} ${podListToString(pods, PODS_SHOWN)}: ${text}`;
}

function outlook(pods: V1Pod[], text: string): string {
  return `After above Pods have been removed from the Node, ${text}: ${podListToString(pods, PODS_SHOWN)}`;
}
