export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Such as `8s`, `3m05s` or `1h02m`. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  const sixtieths = (amount: number): string => String(amount % 60).padStart(2, '0');
  return minutes < 60
    ? `${minutes}m${sixtieths(seconds)}s`
    : `${Math.floor(minutes / 60)}h${sixtieths(minutes)}m`;
}

/** Indented rows with aligned columns. */
export function formatTable(rows: readonly string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd(),
  );
}

export function uncordonCommand(nodes: readonly string[], runId: string | undefined): string {
  return ['keelson uncordon', ...nodes, ...(runId === undefined ? [] : ['--run', runId])].join(' ');
}
