import type { Interval } from '../spec/settings.ts';

/** The vertical share of scaling, from 0 to 100, at the current replica count. */
export function chooseVpaWeight(intervals: readonly Interval[], current: number, desired: number): number {
  const index = intervals.findIndex(({ start, last }) => start <= current && current <= last);
  const weight = intervals[index]?.weight ?? 0;
  if (weight < 100 || desired === current) return weight;
  // At 100 the replica count could never leave the interval, so the weight of a neighboring interval is used.
  const neighbours = desired > current ? intervals.slice(index + 1) : intervals.slice(0, index).toReversed();
  return neighbours.find((neighbour) => neighbour.weight < 100)?.weight ?? 100;
}
