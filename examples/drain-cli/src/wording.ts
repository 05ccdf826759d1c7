import { formatKey } from '@keelson/core';
import type { DrainPlan, PodReport } from '@keelson/drain';

/** The library names its options; a user of this tool knows them as flags. */
export function withFlagNames(text: string): string {
  return text
    .replaceAll('allow with force', 'allow with --force')
    .replaceAll('allow with deleteEmptyDirData', 'allow with --delete-emptydir-data')
    .replaceAll("unreachable: 'abandon'", '--abandon-unreachable')
    .replaceAll('use surge', 'use --surge');
}

export function noteOn({ state, budgets, bypassedBudgets, message, warning, surged }: PodReport): string {
  if (budgets.length > 0) return `by budget ${budgets.join(', ')}`;
  if (bypassedBudgets.length > 0) return `bypassed budget ${bypassedBudgets.join(', ')}`;
  if (state === 'replacing') return 'waiting for its replacement';
  return withFlagNames(message ?? warning ?? (surged ? 'its replacement was Ready first' : ''));
}

export function formatTable(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd(),
  );
}

export function formatPlan({ node, verdict, pods, blockers }: DrainPlan): string {
  const rows = pods.map((pod) => [
    formatKey(pod),
    String(pod.order),
    pod.action,
    [pod.verdict === 'blocked' ? 'BLOCKED' : pod.message, ...pod.warnings].filter(Boolean).join('; '),
  ]);
  const lines = [
    `Plan for ${node}: ${verdict}`,
    ...(rows.length > 0 ? formatTable([['POD', 'ORDER', 'ACTION', 'NOTE'], ...rows]) : []),
    ...blockers.flatMap(({ pods: names, budgets, message, remedy }) => [
      `Blocked: ${names.join(', ')}${budgets.length > 0 ? `, by budget ${budgets.join(', ')}` : ''}`,
      `  Cause:  ${message}`,
      `  Remedy: ${remedy}`,
    ]),
  ];
  return withFlagNames(`${lines.join('\n')}\n`);
}
