import type { V1Job, V1Pod } from '@kubernetes/client-node';
import { getControllerOf } from '@keelson/core';
import { groupBy } from '../facts/group-by.ts';
import { isFinished } from '../facts/pods.ts';
import { controllerKindOf } from '../placement/controllers.ts';
import type { Draft } from './entry.ts';

const DEFAULT_BACKOFF_LIMIT = 6;

/** An evicted pod counts as a failure of its Job. */
export function warnOfFailingJobs(drafts: readonly Draft[]): void {
  const members = drafts.flatMap(({ snapshot, evictions }) =>
    evictions
      .filter(({ pod }) => controllerKindOf(pod) === 'Job' && !isFinished(pod))
      .map((entry) => ({ entry, job: snapshot.evidence.jobs.get(entry.pod) })),
  );
  for (const group of groupBy(members, ({ entry }) => getControllerOf(entry.pod)?.uid).values()) {
    for (const { entry, job } of group) {
      const warning =
        job === 'forbidden'
          ? 'its eviction may fail its Job, which could not be checked without permission to get jobs.batch'
          : job && whyJobFails(job, entry.pod, group.length);
      if (warning) entry.planned.warnings.push(warning);
    }
  }
}

function whyJobFails({ metadata, spec, status }: V1Job, pod: V1Pod, evicted: number): string | undefined {
  const action = spec?.podFailurePolicy?.rules.find(({ onPodConditions }) =>
    onPodConditions?.some(({ type, status: value }) => type === 'DisruptionTarget' && value !== 'False'),
  )?.action;
  const job = `Job ${metadata?.name}`;
  const remedy = 'a podFailurePolicy that ignores DisruptionTarget would prevent that';
  if (action === 'Ignore') return undefined;
  if (action === 'FailJob' || action === 'FailIndex')
    return `its eviction fails ${action === 'FailJob' ? job : `its index of ${job}`} permanently, because of its podFailurePolicy`;
  const limit = spec?.backoffLimit ?? DEFAULT_BACKOFF_LIMIT;
  if ((status?.failed ?? 0) + evicted > limit)
    return `its eviction fails ${job} permanently, because its backoffLimit is ${limit}; ${remedy}`;
  const indexFailures = Number(
    pod.metadata?.annotations?.['batch.kubernetes.io/job-index-failure-count'] ?? 0,
  );
  if (indexFailures >= (spec?.backoffLimitPerIndex ?? Infinity))
    return `its eviction fails its index of ${job} permanently, because its backoffLimitPerIndex is ${spec?.backoffLimitPerIndex}; ${remedy}`;
  return undefined;
}
