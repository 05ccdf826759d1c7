import { asKubeError } from '@keelson/core';
import { unlessNotFound } from '@keelson/core/toolkit';
import { type Address, pathOf } from './api-request.ts';
import { afterSettled } from './fault-plan.ts';
import type { ObserveContext } from './options.ts';
import type { RunPlan } from './run.ts';
import type { ScenarioState } from './scenario-state.ts';
import type { Snapshot } from './snapshot.ts';

/**
 * Lets the next step happen before the operator is back. After a crash in mid-step the scenario cannot go on, since
 * it may assert what the operator has not done yet. The deletes of its next step are then sent for it.
 */
export async function missStep(
  scenario: ScenarioState,
  { fault, baseline, ...limits }: RunPlan,
  { client, namespace, signal }: ObserveContext,
): Promise<void> {
  if (fault?.fault !== 'missed-step') return;
  const hasEnded = await scenario.waitForEndOfStep(limits, signal);
  const { step } = scenario;
  if (!hasEnded || fault.at === afterSettled(step - 1)) return;
  for (const { propagationPolicy, ...address } of baseline.deletesIn(step + 1, namespace)) {
    scenario.skippedTo = step + 1;
    await unlessNotFound(
      client.request({ method: 'DELETE', path: pathOf(address), body: { propagationPolicy }, signal }),
    );
  }
}

/** What the operator created and no owner will take along, and what a finalizer holds. */
export function possibleLeaks(snapshot: Snapshot, created: readonly Address[]): Snapshot {
  const ours = new Set(created.map(({ plural, name }) => `${plural}/${name}`));
  const objects = snapshot.objects.filter(({ plural, object: { metadata = {} } }) =>
    metadata.ownerReferences?.length
      ? false
      : metadata.deletionTimestamp || ours.has(`${plural}/${encodeURIComponent(metadata.name ?? '')}`),
  );
  return { ...snapshot, objects };
}

/** While the operator is down, its own webhook refuses the step, so there is none to miss. */
export function isRefusedByWebhook(error: unknown): boolean {
  return asKubeError(error)?.serverMessage.includes('failed calling webhook') ?? false;
}
