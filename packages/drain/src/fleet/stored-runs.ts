// Stored data: every later release must be able to read this. The README documents it.
import type { V1Lease } from '@kubernetes/client-node';
import { type Abortable, keyOf, type KubeClient, Leases, toMillis } from '@keelson/core';
import { RUN } from '../facts/run-marks.ts';
import type { RecordOptions } from './options.ts';
import { decodeRecord, encodeRecord, type RunRecord } from './run-record.ts';

/** The annotation of a run's Lease that holds its `RunRecord` as JSON. The Lease has the label `RUN`, with the ID. */
const RECORD = 'drain.keelson.dev/record';

export interface StoredRun {
  lease: V1Lease;
  /** Absent if it is damaged. */
  record: RunRecord | undefined;
}

export function recordNamespaceOf({ recordNamespace }: RecordOptions): string {
  return recordNamespace ?? 'kube-system';
}

export async function listRuns(
  client: Pick<KubeClient, 'list'>,
  options: RecordOptions & Abortable,
): Promise<StoredRun[]> {
  const selection = { namespace: recordNamespaceOf(options), labelSelector: RUN };
  const { items } = await client.list(Leases, { ...selection, signal: options.signal });
  return items.map((lease) => ({ lease, record: decodeRecord(lease.metadata?.annotations?.[RECORD]) }));
}

export function withRecord(lease: V1Lease, record: RunRecord): V1Lease {
  const { labels, annotations } = lease.metadata ?? {};
  return {
    ...lease,
    metadata: {
      ...lease.metadata,
      labels: { ...labels, [RUN]: record.id },
      annotations: { ...annotations, [RECORD]: encodeRecord(record) },
    },
  };
}

/** When its holder last renewed it, by the holder's clock, and for how long that holds. */
export function termOf({ spec }: V1Lease): { renewedAt: number; durationMs: number } {
  return { renewedAt: toMillis(spec?.renewTime) ?? 0, durationMs: (spec?.leaseDurationSeconds ?? 0) * 1000 };
}

/** The process that is working on the run, as far as one look and our own clock can tell. */
export function liveHolderOf(lease: V1Lease): string | undefined {
  const { renewedAt, durationMs } = termOf(lease);
  return (Date.now() < renewedAt + durationMs && lease.spec?.holderIdentity) || undefined;
}

export function describeDamage(lease: V1Lease): string {
  const { namespace, name } = keyOf(lease);
  return `The Lease ${namespace}/${name} holds a damaged record of a run.`;
}
