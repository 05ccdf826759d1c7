import type { V1Node } from '@kubernetes/client-node';
import { toMillis } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { CHECKPOINT } from '../facts/marks.ts';
import { coalesce } from '../live/coalesce.ts';
import { removeAnnotations } from '../live/edit.ts';
import type { LiveNode } from './live-node.ts';

// Half of what the server allows for all of a node's annotations, and enough for 400 workloads on one node.
const MAX_BYTES = 128 * 1024;

/** What one step of a drain stores on the node for the next. A drain in one call stores nothing. */
export class Checkpoint {
  readonly isStepped: boolean;
  /** An earlier step began this drain. */
  isResumed = false;
  /** When the first step began. */
  startedAt: number = Date.now();
  readonly #node: LiveNode;
  readonly #signal: AbortSignal;
  readonly #sections = new Map<string, () => unknown>();
  #stored: Record<string, unknown> = {};

  constructor(node: LiveNode, isStepped: boolean, signal: AbortSignal) {
    this.#node = node;
    this.#signal = signal;
    this.isStepped = isStepped;
  }

  /** A checkpoint on a schedulable node is left from an earlier drain, and a damaged one is of no use. */
  load(): void {
    const node = this.#node.current;
    const stored = this.isStepped && node?.spec?.unschedulable ? parse(node) : undefined;
    if (!stored) return;
    this.#stored = stored;
    this.isResumed = true;
    const { startedAt } = stored;
    if (typeof startedAt === 'string')
      this.startedAt = Math.min(this.startedAt, toMillis(startedAt) ?? Infinity);
  }

  /** Returns what the last step stored under this key. From now on, `save` stores what `current` returns. */
  section(key: string, current: () => unknown): unknown {
    this.#sections.set(key, current);
    return this.#stored[key];
  }

  /** Saves while the drain runs. Calls that overlap share one write. */
  readonly flush: () => Promise<void> = coalesce(() => this.save());

  async save(signal: AbortSignal = this.#signal): Promise<void> {
    if (!this.isStepped) return;
    const text = JSON.stringify({
      ...this.#stored,
      startedAt: new Date(this.startedAt).toISOString(),
      ...Object.fromEntries([...this.#sections].map(([key, current]) => [key, current()])),
    });
    if (text.length > MAX_BYTES)
      throw new RangeError(`The drain's checkpoint exceeds ${MAX_BYTES} bytes. Use drainNode for this node.`);
    if (this.#node.current?.metadata?.annotations?.[CHECKPOINT] === text) return;
    const change = { metadata: { annotations: { [CHECKPOINT]: text } } };
    await this.#node.edit((node) => (node.spec?.unschedulable ? change : undefined), signal);
  }

  /** For a node that is drained. */
  async clear(): Promise<void> {
    if (this.#node.current?.metadata?.annotations?.[CHECKPOINT] !== undefined)
      await this.#node.edit((node) => removeAnnotations(node, CHECKPOINT));
  }
}

function parse(node: V1Node): Record<string, unknown> | undefined {
  try {
    const stored: unknown = JSON.parse(node.metadata?.annotations?.[CHECKPOINT] ?? 'null');
    return isRecord(stored) ? stored : undefined;
  } catch {
    return undefined;
  }
}
