import { Pods } from '@keelson/core';
import { defineCustomResource } from '@keelson/crd';
import type { Manager } from '@keelson/runtime';
import { WebhookServer, type WebhookServerOptions } from '@keelson/webhook';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

declare const manager: Manager;
declare const options: WebhookServerOptions;
const webhooks = new WebhookServer({ ...options, registry: manager.registry, logger: manager.logger });
webhooks.setupWithManager(manager);

const Websites = defineCustomResource({
  group: 'example.com',
  kind: 'Website',
  plural: 'websites',
  storage: 'v1',
  versions: {
    v1alpha1: { spec: z.object({ size: z.int() }), conditions: true },
    v1: { spec: z.object({ replicas: z.int().default(1) }), conditions: true },
  },
});

webhooks.validate(Websites, ({ spec }, { oldObject }) => {
  expectTypeOf(spec.replicas).toEqualTypeOf<number>();
  return spec.replicas < (oldObject?.spec.replicas ?? 0) ? ['cannot shrink'] : undefined;
});
webhooks.mutate(Pods, async (draft) => draft.spec?.containers.push({ name: 'sidecar' }));
webhooks.validate(Pods, ({ deleteOptions }) => (deleteOptions ? [] : { retryLater: 'moving' }), {
  subresource: 'eviction',
});
webhooks.validate(Websites, ({ status }) => (status?.selector ? [] : ['no']), { subresource: 'scale' });
// @ts-expect-error: an Eviction has no spec
webhooks.validate(Pods, ({ spec }) => (spec ? [] : ['no']), { subresource: 'eviction' });
webhooks.convert(
  Websites,
  {
    v1: {
      toHub: ({ spec }) => ({ spec: { size: spec.replicas } }),
      fromHub: ({ spec }) => ({ spec: { replicas: spec.size } }),
    },
  },
  { hub: 'v1alpha1' },
);
// @ts-expect-error: v1 needs a converter
webhooks.convert(Websites, {}, { hub: 'v1alpha1' });
// @ts-expect-error: a validator returns its problems
webhooks.validate(Websites, () => false);

webhooks.convert(Websites, {
  v1alpha1: {
    toStorage: ({ spec }) => ({ spec: { replicas: spec.size } }),
    fromStorage: (website) => ({ ...website, spec: { size: website.spec.replicas } }),
  },
});
// @ts-expect-error: v1alpha1 needs a converter
webhooks.convert(Websites, {});
webhooks.convert(Websites, {
  v1alpha1: {
    // @ts-expect-error: the storage version has no size
    toStorage: ({ spec }) => ({ spec }),
    fromStorage: ({ spec }) => ({ spec: { size: spec.replicas } }),
  },
});
