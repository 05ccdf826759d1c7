import { ClusterRoleBindings, type KubeObject, Nodes, type Resource, Secrets, Services } from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import type { V1Node, V1Service } from '@kubernetes/client-node';
import { isSameKind } from '../../identity.ts';
import { HOSTNAME_LABEL } from '../../writes/patch-node.ts';
import type { DryRunAction } from '../action.ts';
import { notFound } from '../api-errors.ts';
import { firstAddressOf } from './first-address.ts';
import type { DryRunGetter, DryRunList } from './getter.ts';

/** Simulates a cluster that does not exist yet. It knows the `kubernetes` Service and the first Node. */
export class InitDryRunGetter implements DryRunGetter {
  readonly #nodeName: string;
  readonly #clusterIP: string;

  /** Of a dual-stack `serviceSubnet`, which is two subnets with a comma between, the first counts. */
  constructor(controlPlaneName: string, serviceSubnet: string) {
    if (typeof controlPlaneName !== 'string' || controlPlaneName === '') {
      throw new TypeError(`controlPlaneName must be the name of a node, but is ${quote(controlPlaneName)}.`);
    }
    this.#nodeName = controlPlaneName;
    this.#clusterIP = firstAddressOf(String(serviceSubnet).split(',')[0]?.trim() ?? '');
  }

  /** Also answers 404 for the ClusterRoleBinding `system:nodes` and for bootstrap tokens. */
  handleGetAction(action: DryRunAction): KubeObject | undefined {
    const { namespace, name = '' } = action;
    const is = (resource: Resource): boolean => !action.subresource && isSameKind(action.resource, resource);
    if (is(Services) && namespace === 'default' && name === 'kubernetes') return this.#service();
    if (is(Nodes) && name === this.#nodeName) return this.#node();
    if (is(ClusterRoleBindings) && name === 'system:nodes') throw notFound(action);
    if (is(Secrets) && namespace === 'kube-system' && name.startsWith('bootstrap-token-'))
      throw notFound(action);
    return undefined;
  }

  /** Lists the same two objects, so that a wait for either finishes. */
  handleListAction({ resource }: DryRunAction): DryRunList | undefined {
    if (isSameKind(resource, Services)) return [this.#service()];
    return isSameKind(resource, Nodes) ? [this.#node()] : undefined;
  }

  #service(): V1Service {
    return {
      metadata: {
        namespace: 'default',
        name: 'kubernetes',
        labels: { component: 'apiserver', provider: 'kubernetes' },
      },
      spec: { clusterIP: this.#clusterIP, ports: [{ name: 'https', port: 443, targetPort: 6443 }] },
    };
  }

  #node(): V1Node {
    return { metadata: { name: this.#nodeName, labels: { [HOSTNAME_LABEL]: this.#nodeName } }, spec: {} };
  }
}
