import type { V1Job, V1Pod, V1PodFailurePolicyRule } from '@kubernetes/client-node';
import {
  findCondition,
  getControllerOf,
  getIfExists,
  isForbidden,
  Jobs,
  type KubeClient,
  mapConcurrently,
} from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import { groupBy } from '../facts/group-by.ts';
import { isFinished, isTerminating } from '../facts/pods.ts';
import {
  isEvicted,
  makePodDeleteStatusWaitCompleted,
  makePodDeleteStatusWithError,
  type PodDelete,
  type PodDeleteStatus,
} from './status.ts';

const DEFAULT_BACKOFF_LIMIT = 6;
/** What a container exits with if SIGKILL or SIGTERM ends it. */
const SIGNAL_EXITS = [137, 143];
const ENDED = ['Complete', 'Failed', 'FailureTarget', 'SuccessCriteriaMet'];
const CONCURRENT_JOBS = 10;

/** Leaves a pod to finish if its eviction would fail its Job. With `mayGuess`, a Job that may not be read is no obstacle. */
export async function protectJobs(
  client: Pick<KubeClient, 'get'>,
  verdicts: PodDelete[],
  { mayGuess, signal }: { mayGuess: boolean; signal: AbortSignal | undefined },
): Promise<PodDelete[]> {
  const ofJobs = verdicts.filter(({ pod, status }) => {
    const owner = getControllerOf(pod);
    return owner?.kind === 'Job' && owner.apiVersion === 'batch/v1' && isEvicted(status) && !isFinished(pod);
  });
  const changes = new Map<V1Pod, PodDeleteStatus>();
  const protect = async (group: PodDelete[]): Promise<void> => {
    const pods = group.map(({ pod }) => pod).filter((pod) => !isTerminating(pod));
    if (!pods[0]) return;
    const { name = '', uid } = getControllerOf(pods[0]) ?? {};
    try {
      const job = await getIfExists(
        client,
        Jobs,
        { namespace: pods[0].metadata?.namespace, name, uid },
        { signal },
      );
      for (const pod of pods) {
        const why = job && whyJobFails(job, pod, pods.length);
        if (why) changes.set(pod, makePodDeleteStatusWaitCompleted(why));
      }
    } catch (error) {
      signal?.throwIfAborted();
      if (mayGuess && isForbidden(error)) return;
      const status = makePodDeleteStatusWithError(`its eviction may fail Job ${name}: ${messageOf(error)}`);
      for (const pod of pods) changes.set(pod, { ...status, refusals: ['job-unchecked'] });
    }
  };
  const groups = groupBy(ofJobs, ({ pod }) => getControllerOf(pod)?.uid);
  await mapConcurrently([...groups.values()], protect, { concurrency: CONCURRENT_JOBS, signal });
  return verdicts.map(({ pod, status }) => ({ pod, status: changes.get(pod) ?? status }));
}

/** By the Job controller's rules, for which an evicted pod is a failed one. `evicted` pods of the Job leave together. */
function whyJobFails(job: V1Job, pod: V1Pod, evicted: number): string | undefined {
  const { metadata, spec, status } = job;
  const hasEnded = ENDED.some((type) => findCondition(job, type)?.status === 'True');
  if (hasEnded || spec?.suspend || metadata?.deletionTimestamp) return undefined;
  const name = `Job ${metadata?.name}`;
  const action = actionOn(spec?.podFailurePolicy?.rules ?? []);
  if (action === 'Ignore') return undefined;
  if (action === 'FailJob' || action === 'FailIndex')
    return `its eviction would fail ${action === 'FailJob' ? name : `its index of ${name}`}, because of its podFailurePolicy`;
  const perIndex = spec?.backoffLimitPerIndex;
  const limit = spec?.backoffLimit ?? (perIndex === undefined ? DEFAULT_BACKOFF_LIMIT : Infinity);
  const failed = (status?.failed ?? 0) + (status?.uncountedTerminatedPods?.failed?.length ?? 0);
  if (failed + evicted > limit) return `its eviction would fail ${name}, whose backoffLimit is ${limit}`;
  const indexFailures = Number(
    pod.metadata?.annotations?.['batch.kubernetes.io/job-index-failure-count'] ?? 0,
  );
  return indexFailures >= (perIndex ?? Infinity)
    ? `its eviction would fail its index of ${name}, whose backoffLimitPerIndex is ${perIndex}`
    : undefined;
}

/** The first rule that matches decides. The exit code is not known yet, so the worse of the two likely ones counts. */
function actionOn(rules: V1PodFailurePolicyRule[]): string | undefined {
  const actions = SIGNAL_EXITS.map(
    (code) =>
      rules.find(({ onPodConditions, onExitCodes }) =>
        onExitCodes
          ? onExitCodes.values.includes(code) === (onExitCodes.operator === 'In')
          : onPodConditions?.some(
              ({ type, status }) => type === 'DisruptionTarget' && (status ?? 'True') === 'True',
            ),
      )?.action ?? 'Count',
  );
  return ['FailJob', 'FailIndex', 'Count', 'Ignore'].find((action) => actions.includes(action));
}
