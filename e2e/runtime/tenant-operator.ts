import { ConfigMaps, Pods } from '@keelson/core';
import { crdFor, defineCustomResource } from '@keelson/crd';
import { type Operator, reconcileObject, runOperator } from '@keelson/runtime';
import { WebhookServer } from '@keelson/webhook';
import { z } from 'zod';

const version = { spec: z.object({}), conditions: true } as const;
export const Tenants = defineCustomResource({
  group: 'example.com',
  kind: 'Tenant',
  plural: 'tenants',
  namespaced: false,
  storage: 'v1',
  versions: { v1: version, v2: version },
});

/** A program with a controller, an admission webhook and a conversion. */
export const operator: Operator = {
  name: 'tenant-operator',
  crds: [crdFor(Tenants)],
  namespaces: ['default'],
  leaderElection: { retryPeriodMs: 250 },
  setup(manager) {
    const reconcile = reconcileObject(manager, Tenants, {
      apply() {},
      cleanUp() {},
      finalizer: 'example.com/a',
    });
    manager.addController({ name: 'tenants', for: Tenants, owns: [ConfigMaps], reconcile });
    const webhooks = manager.webhooks(WebhookServer);
    webhooks.validate(Pods, () => ['no pods here']);
    webhooks.convert(Tenants, { v2: { toStorage: () => ({ spec: {} }), fromStorage: () => ({ spec: {} }) } });
  },
};

if (import.meta.filename === process.argv[1]) await runOperator(operator);
