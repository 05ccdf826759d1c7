import { Deployments, type KubeClient, mapConcurrently, Namespaces, Pods, sleep } from '@keelson/core';
import type { SimulatedNodes } from '@keelson/testenv';
import type { V1Container, V1Pod } from '@kubernetes/client-node';

/** Nodes of 4 CPUs, and a namespace whose pods run only on them. The real scheduler places the pods. */
export class Pool {
  readonly namespace: string;
  readonly #client: KubeClient;
  readonly #simulation: SimulatedNodes;
  #replicas = 0;

  private constructor(client: KubeClient, simulation: SimulatedNodes, namespace: string) {
    this.namespace = namespace;
    this.#client = client;
    this.#simulation = simulation;
  }

  static async create(client: KubeClient, simulation: SimulatedNodes, name: string): Promise<Pool> {
    await client.create(Namespaces, { metadata: { name } });
    return new Pool(client, simulation, name);
  }

  async addNodes(prefix: string, count: number): Promise<string[]> {
    const names = Array.from({ length: count }, (_, index) => `${this.namespace}-${prefix}-${index}`);
    const spec = { labels: { pool: this.namespace }, allocatable: { cpu: '4' } };
    await mapConcurrently(names, (name) => this.#simulation.addNode({ name, ...spec }), { concurrency: 10 });
    return names;
  }

  async addDeployment(name: string, replicas: number, container: Partial<V1Container>): Promise<void> {
    const labels = { app: name };
    const spec = {
      containers: [{ name, image: name, ...container }],
      nodeSelector: { pool: this.namespace },
      terminationGracePeriodSeconds: 0,
    };
    await this.#client.create(Deployments, {
      metadata: { namespace: this.namespace, name },
      spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    });
    this.#replicas += replicas;
  }

  /** Resolves to the pods, once every replica is Ready. */
  async untilReady(): Promise<V1Pod[]> {
    for (;;) {
      const { items } = await this.#client.list(Pods, { namespace: this.namespace });
      if (items.length === this.#replicas && items.every(isReady)) return items;
      await sleep(100);
    }
  }
}

function isReady({ status }: V1Pod): boolean {
  return status?.conditions?.some(({ type, status: value }) => type === 'Ready' && value === 'True') ?? false;
}
