import { messageOf, shortList } from '@keelson/core/toolkit';
import {
  DrainError,
  type FleetReport,
  type NodeResult,
  type PodReport,
  type RefusalCode,
} from '@keelson/drain';
import { adviceOnHolders } from './holder-advice.ts';
import { ALLOWED_BY } from './plan-advice.ts';
import { describeUnsettled } from './steps.ts';
import { count } from './text.ts';

const FAILURES_SHOWN = 3;
const WORKLOADS_SHOWN = 5;

const FAILURES: Record<NonNullable<NodeResult['code']>, string> = {
  'hook-timeout':
    'is drained, but its command did not finish in time. Check the node, or raise --exec-timeout.',
  'not-rebooted': 'was drained, but has not rebooted. Reboot it, or raise --recovery-timeout.',
  'not-ready': 'was drained, but is not Ready again. Repair or replace it, or raise --recovery-timeout.',
  'not-replaced':
    'was removed, but no new node of its pool and group is Ready. Add one, check --pool and --by, or raise --recovery-timeout.',
};

/** Why a drain or roll failed, and what to do, in the command's terms. `errors` has those of the nodes first. */
export function describeFailure(
  { nodes, stalledBy }: FleetReport,
  errors: unknown[],
  { failOn = [] }: { failOn?: string[] },
): string[] {
  const having = (outcome: NodeResult['outcome']): NodeResult[] =>
    nodes.filter((node) => node.outcome === outcome);
  const names = (results: NodeResult[]): string => shortList(results.map(({ node }) => node));
  const [failed, notStarted] = [having('failed'), having('not-started').filter(({ skipped }) => !skipped)];
  const tally = [
    `Finished ${having('drained').length} of ${count(nodes.length, 'node')}.`,
    failed.length > 0 && `Failed: ${names(failed)}.`,
    notStarted.length > 0 && `Not started: ${names(notStarted)}.`,
    stalledBy && 'No slot is free.',
  ];
  const describeNode = ({ node, code, unsettled, message = '' }: NodeResult): string[] => {
    const drain = errors
      .filter((error) => error instanceof DrainError)
      .find(({ report }) => report.node === node);
    if (drain) return [drain.facts, ...adviceOnPods(drain.report.pods, failOn.includes('outage'))];
    if (code) return [`Node ${node} ${FAILURES[code]}`];
    if (!unsettled) return [message];
    return [
      `Node ${node} was drained, but its workloads are not back. Repair them, add capacity, or raise --recovery-timeout.`,
      ...unsettled.slice(0, WORKLOADS_SHOWN).map((workload) => `* ${describeUnsettled(workload)}`),
    ];
  };
  return [
    ...(nodes.length > 1 || stalledBy ? [tally.filter(Boolean).join(' ')] : []),
    ...(stalledBy?.length
      ? [...stalledBy.map(({ message }) => `${message}.`), adviceOnHolders(stalledBy)]
      : []),
    ...new Set([
      ...failed.slice(0, FAILURES_SHOWN).flatMap(describeNode),
      ...errors.slice(failed.length).map(messageOf),
    ]),
  ];
}

function adviceOnPods(pods: PodReport[], failsOnOutage: boolean): string[] {
  const flagFor = (code: RefusalCode, { downtime }: PodReport): string | undefined => {
    if (code !== 'downtime') return ALLOWED_BY[code];
    return failsOnOutage ? undefined : `--allow-downtime=${downtime === 'lasting' ? 'lasting' : 'brief'}`;
  };
  const flags = new Set(
    pods.flatMap((pod) => (pod.refusals ?? []).flatMap((code) => flagFor(code, pod) ?? [])),
  );
  if (flags.has('--allow-downtime=lasting')) flags.delete('--allow-downtime=brief');
  return flags.size > 0 ? [`To allow that, pass ${[...flags].join(' and ')}.`] : [];
}
