import type { Reader } from '@keelson/core';
import { withDeadline } from '@keelson/core/toolkit';
import { checkDrainOptions, checkNodeName, type DrainOptions } from '../options.ts';
import { decidePlan } from './decide-plan.ts';
import type { DrainPlan } from './plan.ts';
import { readSnapshot } from './read-snapshot.ts';

/**
 * Says what `drainNode` would do with these options, and whether it could finish. It writes nothing.
 * Budgets are counted cumulatively. It assumes that replacements find a node and become Ready.
 */
export async function planDrain(
  client: Reader,
  nodeName: string,
  options: DrainOptions = {},
): Promise<DrainPlan> {
  checkNodeName(nodeName);
  checkDrainOptions(options);
  const isDraining = (name: string | undefined): boolean => name === nodeName;
  const snapshot = await withDeadline({ signal: options.signal, timeoutMs: options.timeoutMs }, (signal) =>
    readSnapshot({ client, options, signal, isDraining }, nodeName),
  );
  return decidePlan(snapshot, options);
}
