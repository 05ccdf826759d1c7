import {
  Deployments,
  Nodes,
  PersistentVolumeClaims,
  PodDisruptionBudgets,
  Pods,
  ReplicaSets,
  type Resource,
  Services,
} from '@keelson/core';
import type { Operator } from '@keelson/runtime';
import { WebhookServer } from '@keelson/webhook';
import { addMoveController } from './controller.ts';
import { addEvictionWebhook } from './webhook.ts';

/** What `checkMove` reads, besides nodes. */
const KINDS: Resource[] = [
  Pods,
  ReplicaSets,
  Deployments,
  PodDisruptionBudgets,
  Services,
  PersistentVolumeClaims,
];

export const operator: Operator = {
  name: 'eviction-guard',
  rules: [
    // It deletes no pod. A cluster that enforces owner permissions asks for that right before a pod's owner may change.
    { resource: Pods, verbs: ['patch', 'delete'] },
    { resource: Pods, subresource: 'eviction', verbs: ['create'] },
  ],
  setup(manager) {
    // A node's managed fields tell who cordoned it.
    const nodes = manager.informerFor(Nodes, { keepManagedFields: true });
    // Every replica answers from memory, and is not ready until it can.
    for (const informer of [nodes, ...KINDS.map((kind) => manager.informerFor(kind))])
      manager.add(informer, { needsLeadership: false });
    addEvictionWebhook(manager, manager.webhooks(WebhookServer));
    addMoveController(manager);
  },
};
