import { isDeepStrictEqual } from 'node:util';
import { loadManifests } from '@keelson/apiclient';
import { keyOf, Nodes } from '@keelson/core';
import { drainRbacRules } from '@keelson/drain';
import { generationChanged, type Operator, reconcileObject } from '@keelson/runtime';
import { NodeMaintenances } from './node-maintenance.ts';
import { returnNode, takeNode } from './reconciler.ts';

export const operator: Operator = {
  name: 'node-maintenance-operator',
  crds: await loadManifests(new URL('../crd.yaml', import.meta.url)),
  rules: drainRbacRules(),
  setup(manager) {
    manager.addController({
      name: 'node-maintenance',
      for: NodeMaintenances,
      predicate: generationChanged,
      watches: [
        {
          // To put back a cordon or taint that someone removes.
          resource: Nodes,
          predicate: (event) =>
            event.type !== 'modified' || !isDeepStrictEqual(event.previous.spec, event.object.spec),
          map: (node) => [keyOf(node)],
        },
      ],
      concurrency: 10,
      reconcile: reconcileObject(manager, NodeMaintenances, {
        apply: (maintenance, context) => takeNode(manager.client, maintenance, context),
        cleanUp: (maintenance, context) => returnNode(manager.client, maintenance, context),
        finalizer: 'examples.keelson.dev/return-node',
        condition: 'Drained',
      }),
    });
  },
};
