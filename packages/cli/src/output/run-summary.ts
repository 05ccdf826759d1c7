import { formatKey } from '@keelson/core';
import { printable, shortList } from '@keelson/core/toolkit';
import type { DrainReport, FleetReport, NodeResult } from '@keelson/drain';
import { count, formatDuration } from './text.ts';

/** The last lines of a drain or roll that ended well. Only the nodes that this call worked on count as done. */
export function summarizeRun(results: NodeResult[], elapsedMs: number): string[] {
  const done = results.filter(({ skipped }) => !skipped).length;
  const earlier = results.filter(({ skipped }) => skipped === 'finished').length;
  const areAllNew = results.length > 0 && results.every(({ skipped }) => skipped === 'joined');
  const sentences = [
    `Done: ${done} of ${count(results.length, 'node')} in ${roundedUp(elapsedMs)}.`,
    earlier > 0 && `${earlier} ${earlier === 1 ? 'was' : 'were'} already finished by this run.`,
    earlier > 0 && done === 0 && 'To do them again, give a new --run ID.',
    areAllNew && 'To include nodes that are newer than this run, give a new --run ID.',
  ];
  return [
    sentences.filter(Boolean).join(' '),
    ...describeSkipped(results.filter(({ skipped }) => skipped && skipped !== 'finished')),
  ];
}

/** No outage lasted 0s, and no run was shorter than its outages. */
function roundedUp(ms: number): string {
  return formatDuration(Math.ceil(ms / 1000) * 1000);
}

/** One line for each reason. */
export function describeSkipped(nodes: { node: string; message?: string }[]): string[] {
  return [...new Set(nodes.map(({ message }) => message))].map((reason) => {
    const names = nodes.filter(({ message }) => message === reason).map(({ node }) => node);
    const why = names.length > 1 ? reason?.replace(/^It /, 'Each ') : reason;
    return printable(`Skipped: ${shortList(names)}. ${why}`);
  });
}

/** What really went down, as the drains saw it. */
export function describeOutages({ nodes, outages }: FleetReport): string[] {
  const lines = outages.map(({ kind, durationMs, isOver, ...key }) => {
    const time = roundedUp(durationMs);
    return `Went down: ${kind} ${formatKey(key)}, ${isOver ? `for ${time}` : `and not back after ${time}`}.`;
  });
  const nameOf = (workload: { kind: string; namespace: string; name: string }): string =>
    `${workload.kind} ${formatKey(workload)}`;
  const unchecked = new Set(
    nodes
      .flatMap(({ report }) => report?.pods ?? [])
      .filter(({ state, downtime }) => downtime === 'unknown' && ['evicted', 'deleted'].includes(state))
      .flatMap(({ workload, namespace }) => (workload ? nameOf({ ...workload, namespace }) : [])),
  );
  for (const outage of outages) unchecked.delete(nameOf(outage));
  if (unchecked.size > 0) lines.push(`Not checked for downtime: ${shortList([...unchecked])}.`);
  if (lines.length > 0) return lines.map(printable);
  return nodes.some(({ report }) => report?.drained) ? ['No eviction took a workload down.'] : [];
}

export function describeWarnings(results: NodeResult[]): string[] {
  return results.flatMap(({ warnings = [] }) => warnings.map((warning) => `Warning: ${warning}`));
}

export function describeStranded(report: DrainReport | undefined): string[] {
  return (report?.replacements ?? []).flatMap((workload) => {
    const pending = workload.pods.filter(({ state }) => state === 'pending');
    const amount = pending.length + workload.missing;
    const why = pending[0]?.message ?? workload.message;
    return amount > 0
      ? `${workload.kind} ${formatKey(workload)} has ${count(amount, 'pod')} without a node${why ? `: ${why}` : '.'}`
      : [];
  });
}
