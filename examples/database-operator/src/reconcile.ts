import { createHash } from 'node:crypto';
import { childrenOf } from '@keelson/apiclient';
import { CronJobs, findCondition, getIfExists, keyOf, Secrets, Services, StatefulSets } from '@keelson/core';
import { mutateStatus, type ObjectOutcome, removeCondition, setCondition } from '@keelson/runtime';
import type { V1StatefulSet } from '@kubernetes/client-node';
import { type Database, Databases } from './api.ts';
import { backupFor, namesOf, podMonitorFor, PodMonitors, serviceFor, statefulSetFor } from './objects.ts';
import { type Cluster, ensureClaim, ensurePassword } from './storage.ts';

export async function runDatabase(
  cluster: Cluster,
  database: Database,
  hasPrometheus: boolean,
  signal: AbortSignal,
): Promise<ObjectOutcome<Database>> {
  const { server, password } = namesOf(database);
  const status = { host: `${server}.${keyOf(database).namespace}.svc`, passwordSecret: password };
  const { client, cache } = cluster;
  const { backup, monitoring, tls } = database.spec;
  if (!(await ensurePassword(cluster, database, signal))) {
    const message = `Restore Secret ${password}. The data needs the password that was in it.`;
    return { ready: false, reason: 'PasswordMissing', message, warning: true, status };
  }
  await ensureClaim(cluster, database, 'data', signal);
  if (backup) await ensureClaim(cluster, database, 'backups', signal);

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
    return { ready: false, reason: 'CertificateMissing', message, warning: true, status };
  }
  const certificateHash = certificate && createHash('sha256').update(certificate).digest('hex');
  const { object } = await children.apply(StatefulSets, statefulSetFor(database, certificateHash));
  const ready = isServing(object);
  return { ready, reason: ready ? 'Serving' : 'Starting', status };
}

/** A second condition, beside the one that `reconcileObject` keeps. */
export async function reportMonitoring(
  { client }: Cluster,
  database: Database,
  hasPrometheus: boolean,
  signal: AbortSignal,
) {
  const { monitoring } = database.spec;
  if (!monitoring && !findCondition(database, 'Monitoring')) return;
  const reason = hasPrometheus ? 'PodMonitorCrdFound' : 'PodMonitorCrdMissing';
  const describe = (draft: Database) =>
    monitoring
      ? setCondition(draft, { type: 'Monitoring', status: hasPrometheus, reason })
      : removeCondition(draft, 'Monitoring');
  await mutateStatus(client, Databases, database, describe, { signal });
}

function isServing({ metadata, status }: V1StatefulSet): boolean {
  return (
    status?.observedGeneration === metadata?.generation &&
    status?.updatedReplicas === 1 &&
    status.readyReplicas === 1
  );
}
