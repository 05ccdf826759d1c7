/** One contender in one workload. It sets itself up, and returns what it measured (usually milliseconds). */
export type Contender = () => Promise<number>;

/**
 * Runs the contenders in turn, round after round, so that drift hits all alike, and returns each one's median.
 * The starting contender rotates, and `warmUp` rounds are not counted.
 */
export async function compare<Name extends string>(
  contenders: Record<Name, Contender>,
  { rounds = 5, warmUp = 1 }: { rounds?: number; warmUp?: number } = {},
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders).map(([name, run]) => ({
    name,
    run,
    samples: [] as number[],
  }));
  for (let round = 0; round < warmUp + rounds; round++) {
    const first = round % entries.length;
    for (const { run, samples } of [...entries.slice(first), ...entries.slice(0, first)]) {
      const sample = await run();
      if (round >= warmUp) samples.push(sample);
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, percentile(samples, 50)])) as Record<
    Name,
    number
  >;
}

export async function elapsedMs(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples: readonly number[], rank: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil((rank / 100) * sorted.length) - 1)] ?? NaN;
}

/** Live heap in megabytes, after a full collection. */
export function heapMb(): number {
  if (!globalThis.gc) throw new Error('Run with --expose-gc, as ./dev bench does.');
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}
