import type { IncomingMessage } from 'node:http';
import { Agent, request, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { createSecureContext } from 'node:tls';
import type { KubeConfig, V1Pod, V1PodDisruptionBudget } from '@kubernetes/client-node';

async function twentyAtATime(pods: V1Pod[], work: (pod: V1Pod) => Promise<void>): Promise<void> {
  const remaining = pods.values();
  const worker = async (): Promise<void> => {
    for (const pod of remaining) await work(pod);
  };
  await Promise.all(Array.from({ length: 20 }, worker));
}

/** The least that a client can do: bare keep-alive requests, with no codec, checks, retries or deadlines. */
export class Floor {
  readonly #options: RequestOptions & { agent: Agent };

  private constructor(options: RequestOptions & { agent: Agent }) {
    this.#options = options;
  }

  static async connect(kubeConfig: KubeConfig): Promise<Floor> {
    const borrowed: RequestOptions = {};
    await kubeConfig.applyToHTTPSOptions(borrowed);
    const { ca, cert, key, headers } = borrowed;
    const { hostname, port } = new URL(kubeConfig.getCurrentCluster()?.server ?? '');
    const secureContext = createSecureContext({ ca, cert, key });
    return new Floor({ hostname, port, headers, agent: new Agent({ keepAlive: true, secureContext }) });
  }

  async send<T>(
    method: string,
    path: string,
    body?: object,
    type = 'application/json',
  ): Promise<{ status: number; json: T }> {
    const response = await this.#open(method, path, body, type);
    const chunks: Buffer[] = [];
    await new Promise((resolve) =>
      response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('end', resolve),
    );
    const status = response.statusCode ?? 0;
    if (status >= 300 && status !== 429)
      throw new Error(`${method} ${path}: ${Buffer.concat(chunks).toString()}`);
    return { status, json: JSON.parse(Buffer.concat(chunks).toString()) as T };
  }

  /** Cordons, lists, evicts 20 at a time, and waits on one watch. */
  drain(node: string): Promise<void> {
    return this.#emptying(node, (pods) => this.#evictAll(pods));
  }

  /** First reads each pod's Deployment, the pods of that, and the node of one that stays. */
  drainAfterReading(node: string): Promise<void> {
    return this.#emptying(node, async (pods) => {
      const read = new Set<string>();
      await twentyAtATime(pods, async ({ metadata: { namespace, labels } = {} }) => {
        const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${labels?.['app']}`;
        if (read.has(path)) return;
        read.add(path);
        await this.send('GET', path);
        const list = `/api/v1/namespaces/${namespace}/pods?labelSelector=app%3D${labels?.['app']}`;
        const { items } = (await this.send<{ items: V1Pod[] }>('GET', list)).json;
        const other = items.find(({ spec }) => spec?.nodeName !== node)?.spec?.nodeName ?? '';
        if (read.has(other)) return;
        read.add(other);
        await this.send('GET', `/api/v1/nodes/${other}`);
      });
      await this.#evictAll(pods);
    });
  }

  /** Knows that one budget lets one pod go at a time, so it sends each eviction the moment a watch shows room. */
  drainWithinBudget(node: string, namespace: string): Promise<void> {
    return this.#emptying(node, async (pods) => {
      const path = `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets?watch=true&resourceVersion=0`;
      for await (const { object } of this.#watch<V1PodDisruptionBudget>(path)) {
        const [pod] = pods;
        if (pod && object.status?.disruptionsAllowed && (await this.#evict(pod))) pods.shift();
        if (pods.length === 0) return;
      }
    });
  }

  close(): void {
    this.#options.agent.destroy();
  }

  async #emptying(node: string, evictAll: (pods: V1Pod[]) => Promise<void>): Promise<void> {
    await this.send(
      'PATCH',
      `/api/v1/nodes/${node}`,
      { spec: { unschedulable: true } },
      'application/merge-patch+json',
    );
    const path = `/api/v1/pods?fieldSelector=spec.nodeName%3D${node}`;
    const { json } = await this.send<{ items: V1Pod[]; metadata: { resourceVersion: string } }>('GET', path);
    let left = json.items.length;
    const untilGone = async (): Promise<void> => {
      for await (const { type } of this.#watch(
        `${path}&watch=true&resourceVersion=${json.metadata.resourceVersion}`,
      )) {
        if (type === 'DELETED' && --left === 0) return;
      }
    };
    await Promise.all([untilGone(), evictAll(json.items)]);
  }

  #evictAll(pods: V1Pod[]): Promise<void> {
    return twentyAtATime(pods, async (pod) => {
      while (!(await this.#evict(pod)));
    });
  }

  async #evict({ metadata: { namespace, name } = {} }: V1Pod): Promise<boolean> {
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } };
    return (
      (await this.send('POST', `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, eviction)).status ===
      201
    );
  }

  async *#watch<T>(path: string): AsyncGenerator<{ type: string; object: T }> {
    const response = await this.#open('GET', path, undefined, 'application/json');
    const lines = createInterface({ input: response }).on('error', () => {});
    try {
      for await (const line of lines) yield JSON.parse(line) as { type: string; object: T };
    } finally {
      response.on('error', () => {}).destroy();
    }
  }

  #open(method: string, path: string, body: object | undefined, type: string): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const outgoing = request({ ...this.#options, method, path }, resolve).on('error', reject);
      outgoing.setHeader('content-type', type).end(body && JSON.stringify(body));
    });
  }
}
