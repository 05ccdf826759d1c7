import { styleText } from 'node:util';
import type { DrainEvent, FleetPlan } from '@keelson/drain';

export function formatTable(rows: string[][]): string[] {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) => `  ${row.map((cell, column) => cell.padEnd(width(column))).join('  ')}`.trimEnd());
}

export function formatPlan(plan: FleetPlan): string {
  const lines = plan.nodes.flatMap(({ pods, blockers }) => [
    ...formatTable([
      ['POD', 'ACTION', 'REPLACEMENT'],
      ...pods.map(({ name, action, placement }) => [
        name,
        action,
        placement?.reasons.length
          ? `${placement.result} (${placement.reasons.join('; ')})`
          : (placement?.result ?? ''),
      ]),
    ]),
    ...blockers.flatMap(({ pods: held, message, remedy }) => [
      styleText('yellow', `  ${held.join(', ')} is held:`),
      `    Cause:  ${message}`,
      `    Remedy: ${remedy}`,
    ]),
  ]);
  return [...lines, formatWorkloads(plan)].join('\n');
}

export function formatWorkloads({ verdict, workloads }: FleetPlan): string {
  const harmed = workloads
    .filter(({ downtime }) => downtime === 'brief' || downtime === 'lasting')
    .map(({ kind, name, downtime }) =>
      downtime === 'lasting'
        ? styleText('red', `  ${kind} ${name} would stay down, so the drain would refuse`)
        : styleText('yellow', `  ${kind} ${name} goes down briefly`),
    );
  return [...harmed, `  Verdict: ${verdict}`].join('\n');
}

export function showStep(event: DrainEvent): void {
  if (event.type === 'pod' && (event.pod.state === 'replacing' || event.pod.state === 'evicted'))
    console.log(
      `  ${event.pod.name}: ${event.pod.state === 'replacing' ? 'its replacement starts first' : 'evicted'}`,
    );
  if (event.type === 'finished' && event.report.drained)
    console.log(styleText('green', `  Drained in ${(event.report.durationMs / 1000).toFixed(1)} s`));
}
