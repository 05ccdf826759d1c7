import { expect, it } from 'vitest';
import { CHECKS } from './checks.ts';
import { FAULTS } from './faults.ts';
import { soak } from './soak.ts';

const timeout = 480_000;

it(
  'the operators, the roll and the writers keep every promise through one round of each fault',
  { timeout },
  async () => {
    const { findings, counts } = await soak({ seed: '1', seconds: 0 });
    expect(Object.values(findings).flatMap((problems) => [...problems])).toEqual([]);
    expect(counts.faults).toBe(Object.keys(FAULTS).length);
    expect(counts.evictions).toBeGreaterThan(0);
    expect(counts.resumedRolls).toBeGreaterThan(0);
    expect(counts.replacedNodes).toBeGreaterThanOrEqual(3);
    expect(counts.drainedReports).toBeGreaterThan(3);
    expect(Object.keys(counts.operations.bySource)).toHaveLength(4);
    expect(counts.processes).toBeGreaterThan(6);
  },
);

it('every check fails when its promise is broken on purpose', { timeout }, async () => {
  const { findings } = await soak({ seed: '1', seconds: 0, sabotage: true });
  expect(CHECKS.filter((check) => findings[check].size === 0)).toEqual([]);
});
