import {
  createClientFromTransport,
  CustomResourceDefinitions,
  Events,
  type KubeObject,
  Leases,
  MutatingWebhookConfigurations,
  type Resource,
  Secrets,
  toWire,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import { checkCount, quote } from '@keelson/core/toolkit';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { checkNamespaceName } from '../cache/namespaces.ts';
import { installedWebhooks, OperatorManager, type OperatorWebhooks } from './operator-manager.ts';
import { type Operator, WEBHOOK_PORT } from './operator.ts';
import { type AccessRule, rolesFor } from './rbac.ts';
import { deploymentFor, labelsOf, servingFor } from './workload.ts';

export interface ManifestsOptions {
  /** The operator's container image. */
  image: string;
  /** A namespace that exists. Default: one with the operator's name, which is then among the manifests. */
  namespace?: string | undefined;
  /** Replaces the operator's `namespaces` in this install. */
  watchNamespaces?: readonly string[] | undefined;
  /** Default: 2 with webhooks, and otherwise 1. */
  replicas?: number | undefined;
}

type Account = { namespace: string; name: string };
export type Manifest = KubeObject & { apiVersion: string; kind: string; metadata: { name: string } };

/**
 * The whole install of an operator, in the order in which to apply it. It needs no cluster. The RBAC rules are those
 * of the controllers, informers, finalizers and webhooks that `setup` adds, those for Events and the Lease, and the
 * operator's own `rules`.
 *
 * @example
 * await applyManifests(client, manifestsFor(operator, { image: 'example.com/websites:1.0.0' }), { fieldManager: 'ci' });
 */
export function manifestsFor(operator: Operator, options: ManifestsOptions): Manifest[] {
  const { image, watchNamespaces } = options ?? {};
  if (typeof image !== 'string' || !/^\S+$/.test(image))
    throw new TypeError(`image must look like "example.com/operator:1.0.0", but is ${quote(image)}.`);
  checkCount('replicas', options.replicas);
  const refuse = (): never => {
    throw new Error(
      'manifestsFor calls setup without a cluster. Send requests from a reconciler or a runnable.',
    );
  };
  const client = createClientFromTransport({ send: refuse, stream: refuse, close() {} }, { maxRetries: 0 });
  const manager = new OperatorManager(operator, { client, namespaces: watchNamespaces });
  const { name, webhookServer: webhooks } = manager;
  const { namespace = name, replicas = webhooks ? 2 : 1 } = options;
  checkNamespaceName('namespace', namespace);
  const account = { namespace, name };
  const namespaces = watchNamespaces ?? operator.namespaces;
  const watched = Array.isArray(namespaces) ? (namespaces as string[]) : undefined;
  const hasClusterKinds = manager.rules.some((rule) => 'resource' in rule && !rule.resource.namespaced);
  const rules = [
    ...manager.rules,
    ...managerRules(account, watched !== undefined && hasClusterKinds),
    ...(webhooks ? webhookRules(account, webhooks) : []),
  ];
  const args = ['--installed', ...(watchNamespaces ?? []).map((one) => `--watch-namespace=${one}`)];
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const objects: KubeObject[] = [
    // A namespace that others may use must neither be restricted, nor be deleted with the operator.
    ...(options.namespace === undefined
      ? [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }]
      : []),
    ...crdsOf(operator, webhooks, { service: { ...account, port: WEBHOOK_PORT, path: '/convert' } }),
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account },
    ...rolesFor(account, rules, watched),
    ...(webhooks ? webhookObjects(account, webhooks) : []),
    deploymentFor(operator, { namespace, image, replicas, args, hasWebhooks: webhooks !== undefined }),
  ];
  // The round trip drops undefined fields, and leaves nothing shared.
  return objects.map((object) => {
    const metadata = { ...object.metadata, labels: { ...labelsOf(name), ...object.metadata?.labels } };
    return JSON.parse(JSON.stringify({ ...object, metadata }));
  });
}

/** The CRDs as the API server reads them. Those that `webhooks` converts name it, so none is ever served without it. */
export function crdsOf(
  { crds = [] }: Operator,
  webhooks: OperatorWebhooks | undefined,
  clientConfig: object,
): V1CustomResourceDefinition[] {
  const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
  return (crds as V1CustomResourceDefinition[]).map((crd) => {
    const isConverted = webhooks?.convertedCrds.includes(crd.metadata?.name ?? '');
    const whole = isConverted ? { ...crd, spec: { ...crd.spec, conversion } } : crd;
    return toWire(CustomResourceDefinitions, whole) as unknown as V1CustomResourceDefinition;
  });
}

function managerRules({ namespace, name }: Account, needsDefault: boolean): AccessRule[] {
  const events = { resource: Events, verbs: ['create', 'patch'] };
  return [
    events,
    // Events about a cluster-scoped object go to `default`.
    ...(needsDefault ? [{ ...events, namespaces: ['default'] }] : []),
    { resource: Leases, verbs: ['create'], namespaces: [namespace] },
    { resource: Leases, verbs: ['get', 'update'], resourceNames: [name], namespaces: [namespace] },
  ];
}

function webhookRules({ namespace, name }: Account, { convertedCrds }: OperatorWebhooks): AccessRule[] {
  const keeps = (resource: Resource, resourceNames: readonly string[], write = 'update'): AccessRule => ({
    resource,
    resourceNames,
    verbs: ['get', 'list', 'watch', write],
    namespaces: [namespace],
  });
  return [
    keeps(Secrets, [installedWebhooks(name, namespace).certificate.secret.name]),
    // Both, so that it can empty the one that only an earlier release used.
    keeps(MutatingWebhookConfigurations, [name]),
    keeps(ValidatingWebhookConfigurations, [name]),
    ...(convertedCrds.length > 0 ? [keeps(CustomResourceDefinitions, convertedCrds, 'patch')] : []),
  ];
}

/** The Secret and the configurations are empty, and the server fills them in. So it needs no right to create any. */
function webhookObjects(account: Account, webhooks: OperatorWebhooks): KubeObject[] {
  const { namespace, name } = account;
  return [
    { apiVersion: 'v1', kind: 'Secret', metadata: installedWebhooks(name, namespace).certificate.secret },
    ...servingFor(account, webhooks.convertedCrds.length > 0),
    ...webhooks.manifests().map(({ apiVersion, kind }) => ({ apiVersion, kind, metadata: { name } })),
  ];
}
