import { Deployments, keyOf, type KubeClient, mapConcurrently, Namespaces } from '@keelson/core';
import { type Hvpa, Hvpas } from '@keelson/hvpa';

export const CONCURRENCY = 16;

export interface Fleet {
  namespace: string;
  hvpas: Hvpa[];
}

/** A new namespace with this many Deployments, each with an Hvpa that wants both children. */
export async function createFleet(client: KubeClient, count: number): Promise<Fleet> {
  const namespace = keyOf(await client.create(Namespaces, { metadata: { generateName: 'fleet-' } })).name;
  const createPair = async (name: string): Promise<Hvpa> => {
    const metadata = { namespace, name };
    const labels = { team: 'shop', app: name };
    const selector = { matchLabels: labels };
    const containers = [{ name: 'app', image: 'app', resources: { requests: { cpu: '1', memory: '1G' } } }];
    const template = { metadata: { labels } };
    await client.create(Deployments, {
      metadata,
      spec: { selector, template: { ...template, spec: { containers } } },
    });
    return client.create(Hvpas, {
      metadata,
      spec: {
        targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
        hpa: { deploy: true, selector, template: { ...template, spec: { maxReplicas: 5 } } },
        vpa: { deploy: true, selector, template },
      },
    });
  };
  const names = Array.from({ length: count }, (_, index) => `app-${index}`);
  return { namespace, hvpas: await mapConcurrently(names, createPair, { concurrency: CONCURRENCY }) };
}
