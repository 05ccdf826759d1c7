import { randomBytes } from 'node:crypto';
import { defineResource, keyOf, type KubeObject } from '@keelson/core';
import type { Frozen } from '@keelson/runtime';
import type {
  V1Container,
  V1CronJob,
  V1EnvVar,
  V1PersistentVolumeClaim,
  V1PodSpec,
  V1Secret,
  V1Service,
  V1StatefulSet,
} from '@kubernetes/client-node';
import type { Database } from './api.ts';

export const PodMonitors = defineResource<KubeObject & { spec: object }>({
  apiVersion: 'monitoring.coreos.com/v1',
  kind: 'PodMonitor',
  plural: 'podmonitors',
  namespaced: true,
});

export const DATABASE_LABEL = 'examples.keelson.dev/database';
const POSTGRES_USER_ID = 999;

export function namesOf(
  database: Frozen<Database>,
): Record<'server' | 'password' | 'data' | 'backups', string> {
  const { name } = keyOf(database);
  return {
    server: `${name}-postgres`,
    password: `${name}-password`,
    data: `${name}-data`,
    backups: `${name}-backups`,
  };
}

export function secretsOf(database: Frozen<Database>): (string | undefined)[] {
  return [namesOf(database).password, database.spec.tls?.secretName];
}

export function claimsOf(database: Frozen<Database>): string[] {
  return [namesOf(database).data, namesOf(database).backups];
}

export function passwordFor(database: Database): V1Secret {
  const password = randomBytes(24).toString('base64url');
  return { metadata: metadataFor(database, 'password'), stringData: { password } };
}

export function claimFor(database: Database, part: 'data' | 'backups'): V1PersistentVolumeClaim {
  const { size, className } = database.spec.storage;
  return {
    metadata: metadataFor(database, part),
    spec: {
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: size } },
      ...(className && { storageClassName: className }),
    },
  };
}

export function serviceFor(database: Database): V1Service {
  const metadata = metadataFor(database, 'server');
  return { metadata, spec: { selector: metadata.labels, ports: [{ name: 'postgres', port: 5432 }] } };
}

/** PostgreSQL reads its certificate when it starts, so the pod template carries the certificate's hash. */
export function statefulSetFor(database: Database, certificateHash: string | undefined): V1StatefulSet {
  const { version, tls, monitoring } = database.spec;
  const metadata = metadataFor(database, 'server');
  const postgres: V1Container = {
    name: 'postgres',
    image: `postgres:${version}`,
    args: tls ? ['--ssl=on', '--ssl_cert_file=/tls/tls.crt', '--ssl_key_file=/tls/tls.key'] : [],
    env: [{ name: 'PGDATA', value: '/data/postgres' }, passwordAs('POSTGRES_PASSWORD', database)],
    readinessProbe: { exec: { command: ['pg_isready', '--host=127.0.0.1'] } },
    volumeMounts: [
      { name: 'data', mountPath: '/data' },
      ...(tls ? [{ name: 'tls', mountPath: '/tls' }] : []),
    ],
  };
  const exporter: V1Container = {
    name: 'exporter',
    image: 'prometheuscommunity/postgres-exporter:v0.17.1',
    env: [
      { name: 'DATA_SOURCE_URI', value: '127.0.0.1:5432/postgres?sslmode=disable' },
      { name: 'DATA_SOURCE_USER', value: 'postgres' },
      passwordAs('DATA_SOURCE_PASS', database),
    ],
    ports: [{ name: 'metrics', containerPort: 9187 }],
  };
  const spec = restricted({
    containers: monitoring ? [postgres, exporter] : [postgres],
    volumes: [
      { name: 'data', persistentVolumeClaim: { claimName: namesOf(database).data } },
      ...(tls ? [{ name: 'tls', secret: { secretName: tls.secretName, defaultMode: 0o640 } }] : []),
    ],
  });
  const annotations = certificateHash ? { 'examples.keelson.dev/certificate-hash': certificateHash } : {};
  return {
    metadata,
    spec: {
      replicas: 1,
      serviceName: metadata.name,
      // Under OrderedReady, a pod that never becomes Ready would block the update that repairs it.
      podManagementPolicy: 'Parallel',
      selector: { matchLabels: metadata.labels },
      template: { metadata: { labels: metadata.labels, annotations }, spec },
    },
  };
}

export function backupFor(database: Database, schedule: string): V1CronJob {
  const names = namesOf(database);
  const metadata = metadataFor(database, 'backups');
  // One file for each day of the week. A dump that fails leaves the last good one in place.
  const script = 'pg_dumpall --file=/backups/partial && mv /backups/partial "/backups/$(date +%a).sql"';
  const dump: V1Container = {
    name: 'dump',
    image: `postgres:${database.spec.version}`,
    command: ['sh', '-c', script],
    env: [
      { name: 'PGHOST', value: names.server },
      { name: 'PGUSER', value: 'postgres' },
      passwordAs('PGPASSWORD', database),
    ],
    volumeMounts: [{ name: 'backups', mountPath: '/backups' }],
  };
  const spec = restricted({
    restartPolicy: 'OnFailure',
    containers: [dump],
    volumes: [{ name: 'backups', persistentVolumeClaim: { claimName: names.backups } }],
  });
  const template = { metadata: { labels: metadata.labels }, spec };
  return { metadata, spec: { schedule, concurrencyPolicy: 'Forbid', jobTemplate: { spec: { template } } } };
}

export function podMonitorFor(database: Database): KubeObject & { spec: object } {
  const metadata = metadataFor(database, 'server');
  return {
    metadata,
    spec: { selector: { matchLabels: metadata.labels }, podMetricsEndpoints: [{ port: 'metrics' }] },
  };
}

function metadataFor(database: Database, part: keyof ReturnType<typeof namesOf>) {
  const { namespace = '', name } = keyOf(database);
  const labels = { [DATABASE_LABEL]: name, 'app.kubernetes.io/component': part };
  return { namespace, name: namesOf(database)[part], labels };
}

function passwordAs(name: string, database: Database): V1EnvVar {
  return { name, valueFrom: { secretKeyRef: { name: namesOf(database).password, key: 'password' } } };
}

/** Lets the database run in a namespace that enforces the `restricted` Pod Security level. */
function restricted(spec: V1PodSpec): V1PodSpec {
  const securityContext = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
  return {
    ...spec,
    automountServiceAccountToken: false,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: POSTGRES_USER_ID,
      fsGroup: POSTGRES_USER_ID,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: spec.containers.map((container) => ({ ...container, securityContext })),
  };
}
