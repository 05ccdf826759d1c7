import { createHash } from 'node:crypto';
import { childrenOf } from '@keelson/apiclient';
import { CronJobs, getIfExists, keyOf, messageOf, Secrets, Services, StatefulSets } from '@keelson/core';
import { type Manager, mutateStatus, removeCondition, setCondition } from '@keelson/runtime';
import type { V1StatefulSet } from '@kubernetes/client-node';
import { type Database, Databases } from './api.ts';
import { backupFor, namesOf, podMonitorFor, PodMonitors, serviceFor, statefulSetFor } from './objects.ts';
import { ensureClaim, ensurePassword } from './storage.ts';

type Readiness = { status: boolean; reason: string; message?: string };

/** Runs the database, and says in its status how that went. */
export async function reconcileDatabase(manager: Manager, database: Database, signal: AbortSignal) {
  const hasPrometheus = manager.informerFor(PodMonitors).isServed;
  const report = (ready: Readiness) =>
    mutateStatus(manager.client, Databases, database, (draft) => describe(draft, ready, hasPrometheus), {
      signal,
    });
  const ready = await runDatabase(manager, database, hasPrometheus, signal).catch(async (error: unknown) => {
    await report({ status: false, reason: 'ReconcileFailed', message: messageOf(error) });
    throw error;
  });
  await report(ready);
}

function describe(draft: Database, ready: Readiness, hasPrometheus: boolean): void {
  const { server, password } = namesOf(draft);
  draft.status = {
    ...draft.status,
    host: `${server}.${keyOf(draft).namespace}.svc`,
    passwordSecret: password,
  };
  setCondition(draft, { type: 'Ready', ...ready });
  const reason = hasPrometheus ? 'PodMonitorCrdFound' : 'PodMonitorCrdMissing';
  if (draft.spec.monitoring) setCondition(draft, { type: 'Monitoring', status: hasPrometheus, reason });
  else removeCondition(draft, 'Monitoring');
}

async function runDatabase(
  manager: Manager,
  database: Database,
  hasPrometheus: boolean,
  signal: AbortSignal,
): Promise<Readiness> {
  const { client, cache } = manager;
  const { backup, monitoring, tls } = database.spec;
  if (!(await ensurePassword(manager, database, signal))) {
    const message = `Restore Secret ${namesOf(database).password}. The data needs the password that was in it.`;
    return { status: false, reason: 'PasswordMissing', message };
  }
  await ensureClaim(manager, database, 'data', signal);
  if (backup) await ensureClaim(manager, database, 'backups', signal);

  const children = childrenOf(client, Databases, database, {
    fieldManager: 'databases',
    reader: cache,
    signal,
  });
  await children.apply(Services, serviceFor(database));
  if (backup) await children.apply(CronJobs, backupFor(database, backup.schedule));
  if (monitoring && hasPrometheus) await children.apply(PodMonitors, podMonitorFor(database));
  await children.prune([CronJobs, PodMonitors]);

  const secret =
    tls && (await getIfExists(client, Secrets, { ...keyOf(database), name: tls.secretName }, { signal }));
  const certificate = secret?.data?.['tls.key'] && secret.data['tls.crt'];
  if (tls && !certificate) {
    // A server that is already running is left as it is.
    const message = `Create Secret ${tls.secretName} with tls.crt and tls.key.`;
    return { status: false, reason: 'CertificateMissing', message };
  }
  const certificateHash = certificate && createHash('sha256').update(certificate).digest('hex');
  const { object } = await children.apply(StatefulSets, statefulSetFor(database, certificateHash));
  return isServing(object) ? { status: true, reason: 'Serving' } : { status: false, reason: 'Starting' };
}

function isServing({ metadata, status }: V1StatefulSet): boolean {
  return (
    status?.observedGeneration === metadata?.generation &&
    status?.updatedReplicas === 1 &&
    status.readyReplicas === 1
  );
}
