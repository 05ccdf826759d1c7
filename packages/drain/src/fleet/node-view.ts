import type { V1Node } from '@kubernetes/client-node';
import { getIfExists, keyOf, Nodes } from '@keelson/core';
import { LiveSet, messageOf, Notifier, retryThroughOutage, withDeadline } from '@keelson/core/toolkit';
import { identityOf } from '../facts/identity.ts';
import { foreignCordon } from '../facts/nodes.ts';
import { SCALE_DOWN_GUARDS } from '../facts/run-marks.ts';
import type { DrainClient } from '../options.ts';

const POLL_MS = 2000;

/** The fleet's one watch of nodes. */
export class NodeView {
  readonly changes: Notifier = new Notifier();
  readonly #client: DrainClient;
  readonly #nodes: LiveSet<V1Node>;
  /** By name: a resourceVersion that a live request has shown, and the watch has not reached. */
  readonly #expected = new Map<string, string>();

  constructor(client: DrainClient, options: { signal: AbortSignal; onChange: (name: string) => void }) {
    this.#client = client;
    this.#nodes = new LiveSet(client, Nodes, {
      signal: options.signal,
      transform: slim,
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

  /** Every node of the cluster, by name. */
  get all(): ReadonlyMap<string, V1Node> {
    return this.#nodes.objects;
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

  staleError(problem: string): Error {
    const cause = this.lastError;
    const hint = cause ? `Last error: ${messageOf(cause)}` : 'Check that the API server is reachable.';
    return new Error(`${problem} ${hint}`, { cause });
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

  /** Another node of the same name counts as none. */
  read(known: V1Node, signal: AbortSignal): Promise<V1Node | undefined> {
    return retryThroughOutage(() => getIfExists(this.#client, Nodes, identityOf(known), { signal }), {
      signal,
    });
  }

  /** Waits until a live read passes the test, or finds no node. The watch only says when to read again. */
  async untilLive(
    known: V1Node,
    test: (node: V1Node) => boolean,
    signal: AbortSignal,
  ): Promise<V1Node | undefined> {
    const { name } = keyOf(known);
    for (;;) {
      const seen = this.get(name);
      const node = await this.read(known, signal);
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
function slim(node: V1Node): V1Node {
  const { annotations = {}, ...metadata } = node.metadata ?? {};
  const cordonedBy = foreignCordon(node);
  const { conditions, nodeInfo } = node.status ?? {};
  return {
    metadata: {
      ...metadata,
      annotations: Object.fromEntries(Object.entries(annotations).filter(([key]) => isMark(key))),
      managedFields: cordonedBy ? [cordonedBy] : [],
    },
    spec: { unschedulable: node.spec?.unschedulable ?? false, taints: node.spec?.taints ?? [] },
    status: {
      conditions: conditions?.filter(({ type }) => type === 'Ready') ?? [],
      ...(nodeInfo && { nodeInfo }),
    },
  };
}

function isMark(annotation: string): boolean {
  return annotation.startsWith('drain.keelson.dev/') || SCALE_DOWN_GUARDS.includes(annotation);
}
