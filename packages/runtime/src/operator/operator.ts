import type { KubeObject } from '@keelson/core';
import { isRecord, quote } from '@keelson/core/toolkit';
import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { checkNamespaceName } from '../cache/namespaces.ts';
import type { LeaderElectionOptions } from '../election/leader-elector.ts';
import type { ManagerOptions } from '../manager/manager-options.ts';
import type { OperatorManager } from './operator-manager.ts';
import type { AccessRule } from './rbac.ts';

/** Everything that `runOperator` runs and `manifestsFor` installs. */
export interface Operator extends Pick<
  ManagerOptions,
  'namespaces' | 'gracePeriodMs' | 'syncTimeoutMs' | 'idleTimeoutMs'
> {
  /** Names the Deployment, the ServiceAccount, the roles, the Lease and, by default, their namespace. */
  name: string;
  /** The CRDs that are installed with it, from `crdFor` or `loadManifests`. */
  crds?: readonly KubeObject[] | undefined;
  /** The rights that it needs beyond those that `setup` shows. */
  rules?: readonly AccessRule[] | undefined;
  /** Adds controllers and webhooks. `manifestsFor` calls it too, with no cluster, so it only declares. */
  setup(manager: OperatorManager): unknown;
  leaderElection?:
    | Pick<LeaderElectionOptions, 'leaseDurationMs' | 'renewDeadlineMs' | 'retryPeriodMs'>
    | undefined;
  /** Fields that replace those of the generated container, such as `env` or `resources`. */
  container?: Partial<V1Container> | undefined;
  /** Fields that replace those of the generated pod, such as `imagePullSecrets` or `tolerations`. */
  pod?: Partial<V1PodSpec> | undefined;
}

export const HTTP_PORT = 8080;
export const WEBHOOK_PORT = 9443;

export function checkOperator(operator: Operator): void {
  if (!isRecord(operator) || typeof operator.setup !== 'function')
    throw new TypeError('An operator must be { name, setup(manager) { ... } }.');
  checkNamespaceName("The operator's name", operator.name);
  // A Service has the same name.
  if (/^\d/.test(operator.name))
    throw new TypeError(`The operator's name must start with a letter, but is ${quote(operator.name)}.`);
  // Its Namespace would be restricted, and be deleted with it.
  if (/^(default$|kube-(system|public|node-lease)$)/.test(operator.name))
    throw new TypeError(
      `An operator cannot be called ${quote(operator.name)}, which is a namespace of the cluster.`,
    );
  for (const field of ['crds', 'rules'] as const) {
    if (!Array.isArray(operator[field] ?? []))
      throw new TypeError(`${field} must be an array, but is ${quote(operator[field])}.`);
  }
  for (const [index, crd] of (operator.crds ?? []).entries()) {
    if (crd?.kind !== 'CustomResourceDefinition')
      throw new TypeError(`crds[${index}] is not a CustomResourceDefinition. Pass crdFor(resource).`);
  }
}
