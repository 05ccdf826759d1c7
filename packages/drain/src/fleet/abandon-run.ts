import { type Abortable, keyOf, type KubeClient, Leases, mapConcurrently, Nodes } from '@keelson/core';
import { printable, refuseDryRun } from '@keelson/core/toolkit';
import { cordoningRun, isRetired, readProgress, taintingRun } from '../facts/run-marks.ts';
import { uncordonNode } from '../node/uncordon.ts';
import { checkRecordOptions, checkRunId, type RecordOptions } from './options.ts';
import { listRuns, liveHolderOf, withRecord } from './stored-runs.ts';

const CONCURRENT_NODES = 5;

/**
 * Gives up a run that has stopped, in every pool that uses its ID. It uncordons the nodes that the run has not
 * finished, removes their marks, and stops waiting for replacements. Retired nodes stay cordoned. A later call with
 * the same ID goes on with the nodes that are left. It rejects, before any write, while a call is working on the run.
 *
 * @example
 * const { restored } = await abandonRun(client, 'kernel-6.12');
 */
export async function abandonRun(
  client: Pick<KubeClient, 'get' | 'list' | 'patch' | 'update'>,
  runId: string,
  options: RecordOptions & Abortable = {},
): Promise<{ restored: string[] }> {
  refuseDryRun(options);
  checkRunId(runId);
  checkRecordOptions(options);
  const { signal } = options;
  const [stored, { items: nodes }] = await Promise.all([
    listRuns(client, options),
    client.list(Nodes, { signal }),
  ]);
  const records = stored.flatMap(({ lease, record }) => (record?.id === runId ? { lease, record } : []));
  const holder = records.map(({ lease }) => liveHolderOf(lease)).find(Boolean);
  if (holder) throw new Error(printable(`Run ${runId} is under way, from ${holder}. Stop it first.`));
  const restored = nodes
    .filter((node) => !isRetired(node))
    .filter((node) => [cordoningRun(node) ?? readProgress(node)?.id, taintingRun(node)].includes(runId))
    .map((node) => keyOf(node).name);
  if (records.length + restored.length === 0) throw new Error(`There is no run ${runId}. Check the ID.`);
  for (const { lease, record } of records) {
    for (const member of record.nodes.values()) member.out = undefined;
    // Without its holder, a call that is only cut off stops as soon as it is back.
    const released = { ...lease, spec: { ...lease.spec, holderIdentity: '' } };
    await client.update(Leases, withRecord(released, { ...record, ended: true }), { signal });
  }
  const inTurn = { concurrency: CONCURRENT_NODES, signal };
  await mapConcurrently(restored, (name) => uncordonNode(client, name, { runId, signal }), inTurn);
  return { restored };
}
