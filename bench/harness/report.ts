export interface Result {
  workload: string;
  unit: 's' | 'ms' | 'MB' | 'kB' | 'evictions' | 'moves' | 'reconciles' | 'objects';
  /** By contender. */
  figures: Record<string, number>;
  /** `figures[of] / figures[to]`, and the most that it should be. */
  ratio?: { of: string; to: string; target?: number };
}

/** Prints one line per workload. A missed target is said, but fails nothing: timings are not tests. */
export function report({ workload, unit, figures, ratio }: Result): void {
  const parts = Object.entries(figures).map(
    ([name, value]) => `${name} ${value.toFixed(value < 100 ? 1 : 0)} ${unit}`,
  );
  let verdict = '';
  if (ratio) {
    const value = (figures[ratio.of] ?? NaN) / (figures[ratio.to] ?? NaN);
    verdict = ` => ${value.toFixed(2)} x ${ratio.to}`;
    if (ratio.target) verdict += ` (target ${ratio.target}: ${value <= ratio.target ? 'met' : 'MISSED'})`;
  }
  console.log(`${workload}: ${parts.join(', ')}${verdict}`);
}
