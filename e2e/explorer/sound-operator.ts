import { randomUUID } from 'node:crypto';
import { childrenOf, createOrRetain } from '@keelson/apiclient';
import { ClusterRoles, ConfigMaps, keyOf, Secrets, Services } from '@keelson/core';
import { unlessNotFound } from '@keelson/core/toolkit';
import { Manager, mutateStatus, withFinalizer } from '@keelson/runtime';
import type { ExploreOptions } from '@keelson/testenv';
import { Widgets } from '../support/widgets.ts';

/** An operator without known bugs, and a scenario in which it makes about ten writes. */
export const SOUND: Pick<ExploreOptions, 'start' | 'scenario'> = {
  start({ client, namespace, signal }) {
    const manager = new Manager({ client, namespace });
    const role = { name: `${namespace}-reader` };
    manager.addController({
      name: 'widget',
      for: Widgets,
      owns: [ConfigMaps, Services],
      async reconcile(key) {
        const found = await manager.cache.find(Widgets, key);
        if (!found) return;
        return withFinalizer(client, Widgets, found, 'example.com/role', {
          async apply(widget) {
            const { isPublic } = widget.spec as { isPublic: boolean };
            const metadata = { namespace, name: keyOf(widget).name };
            const children = childrenOf(client, Widgets, widget, {
              fieldManager: 'widgets',
              reader: manager.cache,
            });
            if (!(await manager.cache.find(Secrets, metadata)))
              await createOrRetain(client, Secrets, { metadata, stringData: { password: randomUUID() } });
            if (!(await unlessNotFound(client.get(ClusterRoles, role))))
              await createOrRetain(client, ClusterRoles, { metadata: role });
            await children.apply(ConfigMaps, { metadata, data: { url: `http://shop.${namespace}` } });
            if (isPublic) await children.apply(Services, { metadata, spec: { ports: [{ port: 80 }] } });
            await children.prune([Services]);
            const status = { observedGeneration: widget.metadata?.generation, isPublic };
            await mutateStatus(client, Widgets, widget, (draft) => void (draft.status = status));
          },
          async cleanUp() {
            await unlessNotFound(client.delete(ClusterRoles, role));
          },
        });
      },
    });
    return manager.run({ signal });
  },

  async scenario({ client, namespace, settled }) {
    const metadata = { namespace, name: 'shop' };
    await client.create(Widgets, { metadata, spec: { isPublic: true } });
    await settled();
    await client.patch(Widgets, metadata, { type: 'merge', body: { spec: { isPublic: false } } });
    await settled();
    await client.delete(Widgets, metadata);
  },
};
