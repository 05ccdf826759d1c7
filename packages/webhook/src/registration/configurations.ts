import {
  groupOf,
  MutatingWebhookConfigurations,
  type ObjectKey,
  type Resource,
  ValidatingWebhookConfigurations,
} from '@keelson/core';
import type { V1MutatingWebhook, V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import type { Hook } from '../admission/hook.ts';
import { type Address, clientConfigFor } from './address.ts';

/** A validating configuration is a mutating one without `reinvocationPolicy`. */
export type Configuration = V1MutatingWebhookConfiguration;

export const CONFIGURATIONS: Readonly<Record<Hook['type'], Resource<Configuration>>> = {
  mutate: MutatingWebhookConfigurations,
  validate: ValidatingWebhookConfigurations,
};

/** Everything that a server registers. */
export interface Registered {
  name: string;
  address: Address;
  secret: ObjectKey | undefined;
  hooks: readonly Hook[];
  /** The names of the CRDs that it converts. */
  crds: readonly string[];
  /** A process that is killed cannot take its webhooks back, so they must block nothing without it. */
  isTemporary: boolean;
}

// The groups of the objects that a Deployment needs in order to run and be reached.
const WORKLOAD_GROUP =
  /^(|apps|batch|policy|(coordination|discovery|networking|rbac\.authorization)\.k8s\.io)$/;
const SYSTEM_NAMESPACES = ['kube-system', 'kube-node-lease'];
const NAME_LABEL = 'kubernetes.io/metadata.name';
const IS_CLUSTER_COMPONENT = String.raw`request.userInfo.username.matches('^system:(node:|kube-controller-manager$|serviceaccount:kube-system:)')`;

export function configurationFor(type: Hook['type'], registered: Registered): Configuration {
  const { apiVersion, kind } = CONFIGURATIONS[type];
  const webhooks = registered.hooks
    .filter((hook) => hook.type === type)
    .map((hook) => webhookFor(hook, registered));
  return { apiVersion, kind, metadata: { name: registered.name }, webhooks };
}

function webhookFor(hook: Hook, registered: Registered): V1MutatingWebhook {
  const { resource, options } = hook;
  const { objectSelector, reinvocationPolicy, subresource } = options;
  const group = groupOf(resource.apiVersion);
  const namespaceSelector = namespaceSelectorFor(hook, registered.address);
  const exemption = exemptionFor(`${group}/${resource.plural}`, registered);
  const matchConditions = [
    ...(exemption ? [{ name: 'keelson.dev/can-start', expression: `!(${exemption})` }] : []),
    ...(options.matchConditions ?? []),
  ];
  return {
    name: hook.name,
    clientConfig: clientConfigFor(registered.address, hook.path),
    rules: [
      {
        apiGroups: [group],
        apiVersions: [resource.apiVersion.replace(/.*\//, '')],
        resources: [subresource ? `${resource.plural}/${subresource}` : resource.plural],
        operations: [...hook.operations],
      },
    ],
    admissionReviewVersions: ['v1'],
    matchPolicy: 'Equivalent',
    sideEffects: 'NoneOnDryRun',
    failurePolicy: registered.isTemporary ? 'Ignore' : (options.failurePolicy ?? 'Fail'),
    // The extra second lets our own denial arrive first.
    timeoutSeconds: Math.ceil(hook.timeoutMs / 1000) + 1,
    ...(namespaceSelector && { namespaceSelector }),
    ...(objectSelector && { objectSelector }),
    ...(reinvocationPolicy && { reinvocationPolicy }),
    ...(matchConditions.length > 0 && { matchConditions }),
  };
}

/** While no replica runs, a webhook refuses all that it covers. So it leaves out what a replica or a node is made of. */
function namespaceSelectorFor(
  { resource, options }: Hook,
  address: Address,
): V1MutatingWebhook['namespaceSelector'] {
  const given = options.namespaceSelector;
  if (!WORKLOAD_GROUP.test(groupOf(resource.apiVersion))) return given;
  const { matchLabels, matchExpressions = [] } = given ?? {};
  const isAskedFor = (namespace: string): boolean =>
    options.systemNamespaces === true ||
    matchLabels?.[NAME_LABEL] === namespace ||
    matchExpressions.some(
      ({ key, operator, values }) => key === NAME_LABEL && operator === 'In' && values?.includes(namespace),
    );
  const exempt = new Set(SYSTEM_NAMESPACES.filter((namespace) => !isAskedFor(namespace)));
  if ('service' in address) exempt.add(address.service.namespace);
  if (exempt.size === 0) return given;
  const elsewhere = { key: NAME_LABEL, operator: 'NotIn', values: [...exempt] };
  return { ...given, matchExpressions: [...matchExpressions, elsewhere] };
}

/** A CEL condition for the other requests that a start depends on. */
function exemptionFor(groupResource: string, { secret, crds, address }: Registered): string | undefined {
  // CEL reads JSON's strings and lists.
  const cel = JSON.stringify;
  const named = (names: readonly string[]): string => `has(request.name) && request.name in ${cel(names)}`;
  if (groupResource === '/secrets' && secret)
    return `request.namespace == ${cel(secret.namespace)} && ${named([secret.name])}`;
  if (groupResource === 'apiextensions.k8s.io/customresourcedefinitions' && crds.length > 0)
    return named(crds);
  return groupResource === '/nodes' && 'service' in address ? IS_CLUSTER_COMPONENT : undefined;
}
