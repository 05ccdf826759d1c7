import type { V1Node } from '@kubernetes/client-node';
import { getIfExists, keyOf, Nodes } from '@keelson/core';
import { LiveSet, Notifier, retryThroughOutage, withDeadline } from '@keelson/core/toolkit';
import { foreignCordon } from '../facts/nodes.ts';
import type { DrainClient } from '../options.ts';

const POLL_MS = 2000;

/** The fleet's one watch of nodes. */
export class NodeView {
  readonly changes: Notifier = new Notifier();
  readonly #client: DrainClient;
  readonly #nodes: LiveSet<V1Node>;
  /** By name: a resourceVersion that a live request has shown, and the watch has not reached. */
  readonly #expected = new Map<string, string>();

  constructor(
    client: DrainClient,
    options: { signal: AbortSignal; label: string | undefined; onChange: (name: string) => void },
  ) {
    this.#client = client;
    this.#nodes = new LiveSet(client, Nodes, {
      signal: options.signal,
      transform: (node) => slim(node, options.label),
      onChange: (event) => {
        if (event && 'object' in event) {
          const { name } = keyOf(event.object);
          this.#dropIfReached(name);
          options.onChange(name);
        }
        this.changes.notify();
      },
    });
  }

  /** The watch has no known fault, and has caught up with everything passed to `expect`. */
  get isCurrent(): boolean {
    return this.#nodes.isCurrent && this.#expected.size === 0;
  }

  /** How many nodes the cluster has. */
  get size(): number {
    return this.#nodes.objects.size;
  }

  get failure(): Error | undefined {
    return this.#nodes.failure;
  }

  get lastError(): Error | undefined {
    return this.#nodes.lastError;
  }

  get(name: string): V1Node | undefined {
    return this.#nodes.objects.get(name);
  }

  /** A watch can lag without any error. Once it has shown this version, it has shown all that came before. */
  expect(node: V1Node | undefined): void {
    const { name, resourceVersion } = node?.metadata ?? {};
    if (!name || !resourceVersion) return;
    this.#expected.set(name, resourceVersion);
    this.#dropIfReached(name);
  }

  /** Whether the condition came true in time. */
  within(condition: () => boolean, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    return withDeadline({ signal, timeoutMs, onTimeout: () => false }, (deadline) =>
      this.changes.until(condition, deadline).then(() => true),
    );
  }

  read(name: string, signal: AbortSignal): Promise<V1Node | undefined> {
    return retryThroughOutage(() => getIfExists(this.#client, Nodes, { name }, { signal }), { signal });
  }

  /** Waits until a live read passes the test, or finds no node. The watch only says when to read again. */
  async untilLive(
    name: string,
    test: (node: V1Node) => boolean,
    signal: AbortSignal,
  ): Promise<V1Node | undefined> {
    for (;;) {
      const seen = this.get(name);
      const node = await this.read(name, signal);
      if (!node || test(node)) return node;
      await this.within(() => this.get(name) !== seen, POLL_MS, signal);
    }
  }

  #dropIfReached(name: string): void {
    // A version that is not a number cannot be compared, and counts as reached.
    const isBehind = Number(this.get(name)?.metadata?.resourceVersion) < Number(this.#expected.get(name));
    if (!isBehind) this.#expected.delete(name);
  }
}

export function bootIdOf(node: V1Node | undefined): string | undefined {
  return node?.status?.nodeInfo?.bootID || undefined;
}

/** Every node of the cluster is watched, and a whole one lists its images. */
function slim(node: V1Node, label: string | undefined): V1Node {
  const { name = '', uid = '', resourceVersion = '', labels = {}, annotations = {} } = node.metadata ?? {};
  const cordonedBy = foreignCordon(node);
  const { conditions, nodeInfo } = node.status ?? {};
  return {
    metadata: {
      name,
      uid,
      resourceVersion,
      labels: pick(labels, (key) => key === label),
      annotations: pick(annotations, (key) => key.startsWith('drain.keelson.dev/')),
      managedFields: cordonedBy ? [cordonedBy] : [],
    },
    spec: { unschedulable: node.spec?.unschedulable ?? false, taints: node.spec?.taints ?? [] },
    status: {
      conditions: conditions?.filter(({ type }) => type === 'Ready') ?? [],
      ...(nodeInfo && { nodeInfo }),
    },
  };
}

function pick(map: Record<string, string>, keeps: (key: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(map).filter(([key]) => keeps(key)));
}
