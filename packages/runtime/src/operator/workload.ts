import type { KubeObject } from '@keelson/core';
import type { V1Container, V1Deployment } from '@kubernetes/client-node';
import { GRACE_PERIOD_MS } from '../manager/manager-options.ts';
import { HTTP_PORT, type Operator, WEBHOOK_PORT } from './operator.ts';

const PRE_STOP_SECONDS = 5;
// For the last Events and the release of the Lease.
const EXIT_SECONDS = 5;

export function labelsOf(name: string): Record<string, string> {
  return { 'app.kubernetes.io/name': name };
}

/** A Deployment that meets the `restricted` Pod Security level. */
export function deploymentFor(
  operator: Operator,
  options: { namespace: string; image: string; replicas: number; args: string[]; hasWebhooks: boolean },
): V1Deployment {
  const { name, gracePeriodMs = GRACE_PERIOD_MS } = operator;
  const { namespace, image, replicas, hasWebhooks } = options;
  const selector = { matchLabels: labelsOf(name) };
  // One thread serves the probes and loads the caches, so the kubelet's default of one second is too short.
  const probe = (path: string) => ({ httpGet: { path, port: 'http' }, timeoutSeconds: 5 });
  const container: V1Container = {
    name: 'operator',
    image,
    ports: [
      { name: 'http', containerPort: HTTP_PORT },
      ...(hasWebhooks ? [{ name: 'webhooks', containerPort: WEBHOOK_PORT }] : []),
    ],
    readinessProbe: { ...probe('/readyz'), periodSeconds: 5 },
    livenessProbe: { ...probe('/healthz'), failureThreshold: 6 },
    // A Service routes to a pod for a moment after its deletion.
    ...(hasWebhooks && { lifecycle: { preStop: { sleep: { seconds: PRE_STOP_SECONDS } } } }),
    resources: { requests: { cpu: '50m', memory: '256Mi' }, limits: { memory: '1Gi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    ...operator.container,
    args: [...options.args, ...(operator.container?.args ?? [])],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name },
    spec: {
      replicas,
      selector,
      template: {
        metadata: { labels: labelsOf(name) },
        spec: {
          serviceAccountName: name,
          securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
          terminationGracePeriodSeconds: PRE_STOP_SECONDS + Math.ceil(gracePeriodMs / 1000) + EXIT_SECONDS,
          topologySpreadConstraints: [
            {
              maxSkew: 1,
              topologyKey: 'kubernetes.io/hostname',
              whenUnsatisfiable: 'ScheduleAnyway',
              labelSelector: selector,
            },
          ],
          ...operator.pod,
          containers: [container, ...(operator.pod?.containers ?? [])],
        },
      },
    },
  };
}

/** The Service of the webhooks, and the budget that keeps one replica behind it. */
export function servingFor(metadata: { namespace: string; name: string }, converts: boolean): KubeObject[] {
  const labels = labelsOf(metadata.name);
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata,
    spec: {
      selector: labels,
      ports: [{ name: 'webhooks', port: WEBHOOK_PORT }],
      // A replica is ready once it has listed its objects, and that list may need its own conversion webhook.
      ...(converts && { publishNotReadyAddresses: true }),
    },
  };
  const budget = {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata,
    spec: { maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow', selector: { matchLabels: labels } },
  };
  return [service, budget];
}
