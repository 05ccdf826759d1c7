import { formatKey } from '@keelson/core';
import { shortList } from '@keelson/core/toolkit';
import { type FleetPlan, planDrains } from '@keelson/drain';
import { checkPodSelector } from './check-pod-selector.ts';
import { drainOptionsFor, type Job } from './flags/drain-options.ts';
import type { DrainFlags } from './flags/flags.ts';
import { type Finding, FINDINGS } from './flags/values.ts';
import type { Outcome, Reason } from './outcome.ts';
import { explainBlocker } from './output/plan-advice.ts';
import { summarizePlan } from './output/plan-summary.ts';
import { count } from './output/text.ts';
import type { Session } from './session.ts';

/** Makes the plan for a job, and prints its summary. */
export async function showPlan(
  { client, screen, signal }: Session,
  job: Job,
  nodes: string[],
  flags: DrainFlags,
): Promise<FleetPlan> {
  const { options, warnings } = checkPodSelector(drainOptionsFor(job, flags), flags.podSelector);
  const plan = await planDrains(client, nodes, {
    ...options,
    serverDryRun: flags.checkEvictions || flags.dryRun === 'server',
    nodesKeepRunning: job === 'drain',
    signal,
  });
  plan.warnings.push(...warnings());
  const amount = plan.nodes.length;
  const pace = amount > 1 ? `, ${options.maxUnavailable} at a time${flags.by ? `, by ${flags.by}` : ''}` : '';
  screen.print(summarizePlan(plan, `${job} ${count(amount, 'node')}${pace}`, screen));
  return plan;
}

/** `done`, unless the plan is blocked or has a finding that `--fail-on` names. */
export function judgePlan(plan: FleetPlan, flags: DrainFlags): Outcome {
  const fault = findFault(plan, flags);
  return fault ? { ...fault, message: `${fault.message} No node was changed.` } : { reason: 'done' };
}

export function findFault(
  plan: FleetPlan,
  { failOn = [], allowBlocked, dryRun }: DrainFlags,
): { reason: Reason; message: string } | undefined {
  const pods = plan.nodes.flatMap((node) => node.pods);
  const found: Record<Finding, { namespace: string; name: string }[]> = {
    outage: plan.workloads.filter(({ outage }) => outage),
    stranded: plan.workloads.filter(({ strandedAfter }) => strandedAfter > 0),
    unknown: pods.filter(({ placement }) => placement?.result === 'unknown'),
    slow: pods.filter(({ verdict }) => verdict === 'slow'),
  };
  const reason = FINDINGS.find((finding) => failOn.includes(finding) && found[finding].length > 0);
  if (reason)
    return { reason, message: `The plan fails on ${reason}: ${shortList(found[reason].map(formatKey))}.` };
  if (plan.verdict !== 'blocked' || allowBlocked) return undefined;
  const isRefused = plan.nodes.some(({ blockers }) =>
    blockers.some(({ kind }) => kind === 'eviction-refused'),
  );
  // kubectl exits with 1 for this.
  if (isRefused && dryRun === 'server')
    return { reason: 'failed', message: 'The server refused an eviction.' };
  return { reason: 'blocked', message: 'The plan is blocked.' };
}

/** One line for each different blocker. */
export function describeBlockers({ nodes }: FleetPlan): string[] {
  const explained = nodes.flatMap(({ blockers }) => blockers.map(explainBlocker));
  return [...new Set(explained.map(({ why, fix }) => `Blocked: ${why}. ${fix}`))];
}
