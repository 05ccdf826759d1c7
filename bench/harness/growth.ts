import { heapMb } from './measure.ts';
import { report, type Result } from './report.ts';

/** The most live heap above that at the start. Collecting takes about half of the time, so do not time the work. */
export async function peakHeapMb(work: () => Promise<unknown>): Promise<number> {
  const before = heapMb();
  let peak = before;
  const sample = (): void => {
    const start = performance.now();
    peak = Math.max(peak, heapMb());
    sampler = setTimeout(sample, performance.now() - start);
  };
  let sampler = setTimeout(sample);
  await work().finally(() => clearTimeout(sampler));
  return peak - before;
}

/** The longest that a timer had to wait, garbage collection included. */
export async function longestTurnMs(work: () => Promise<unknown>): Promise<number> {
  let [last, longest] = [performance.now(), 0];
  const tick = (): void => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(tick, 1);
  await work().finally(() => clearInterval(timer));
  tick();
  return longest;
}

/** Ten times the job may cost twelve times as much. */
export function reportGrowth(workload: string, unit: Result['unit'], tenth: number, full: number): void {
  report({ workload, unit, figures: { full, tenth }, ratio: { of: 'full', to: 'tenth', target: 12 } });
}
