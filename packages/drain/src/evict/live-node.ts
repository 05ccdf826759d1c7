import type { V1Node } from '@kubernetes/client-node';
import { type Abortable, getIfExists, type KubeClient, Nodes, sleep } from '@keelson/core';
import { Semaphore } from '@keelson/core/toolkit';
import { coalesce } from '../live/coalesce.ts';
import { type Edit, edit } from '../live/edit.ts';
import type { Watches } from '../live/watches.ts';

const POLL_MS = 5000;

interface Drain {
  client: Pick<KubeClient, 'get' | 'patch'>;
  nodeName: string;
  signal: AbortSignal;
  retry<T>(step: () => Promise<T>, signal: AbortSignal): Promise<T>;
  writeNode<T>(write: (options: Abortable) => Promise<T>, signal: AbortSignal): Promise<T>;
}

/** The node that is being drained. Only live replies change it; a watch merely says when to read it again. */
export class LiveNode {
  /** Absent before the first read, and once the node is deleted. */
  current: V1Node | undefined;
  /** Also true if another node has taken its name. */
  isDeleted = false;
  /** Of the node that the drain began with. */
  uid: string | undefined;
  readonly #drain: Drain;
  readonly #onChange: () => void;
  /** Reads and writes go one at a time, so that a late reply cannot undo a newer one. */
  readonly #requests = new Semaphore(1);
  readonly #knownVersions = new Set<string | undefined>();
  #invalidations = 0;
  #invalidationsSeen = 0;

  constructor(drain: Drain, uid: string | undefined, onChange: () => void) {
    this.uid = uid;
    this.#drain = drain;
    this.#onChange = onChange;
  }

  get wasFound(): boolean {
    return this.uid !== undefined || !this.isDeleted;
  }

  get isCordoned(): boolean {
    return Boolean(this.current?.spec?.unschedulable);
  }

  /** The node may have changed since the last read began. No pod may be removed until it is read again. */
  get isStale(): boolean {
    return !this.isDeleted && this.#invalidationsSeen < this.#invalidations;
  }

  invalidate(): void {
    this.#invalidations++;
  }

  /** Resolves after a read that began after this call. */
  readonly read: () => Promise<void> = coalesce(() =>
    this.#requests.run(() => this.#read(), this.#drain.signal),
  );

  /** Edits the node that the drain began with, and never a new node with the same name. */
  edit(decide: (node: V1Node) => Edit | undefined, signal: AbortSignal = this.#drain.signal): Promise<void> {
    const { client } = this.#drain;
    return this.#requests.run(async () => {
      const known = this.current;
      if (!known) return;
      await this.#drain.writeNode(async (options) => {
        this.#see(await edit(client, Nodes, known, decide, { ...options, trustUnchanged: false }));
      }, signal);
    }, signal);
  }

  /** Reads the node whenever a watch shows a change or, without permission to watch it, at intervals. */
  follow(watches: Watches, onFailure: (error: unknown) => void): void {
    const { nodeName: name, signal } = this.#drain;
    const poll = async (): Promise<never> => {
      for (;;) {
        await this.read();
        await sleep(POLL_MS, { signal });
      }
    };
    const readIfChanged = (): void => {
      const hasChanged = (): boolean =>
        !this.#knownVersions.has(nodes.objects.get(name)?.metadata?.resourceVersion);
      // In the queue, since the event may be for a write of ours whose reply is on its way.
      this.#requests.run(async () => (hasChanged() ? this.#read() : undefined), signal).catch(onFailure);
    };
    const nodes = watches.follow(Nodes, { name }, signal, (event) => {
      if (!event) poll().catch(onFailure);
      else if (event.type === 'error') this.invalidate();
      else readIfChanged();
    });
    if (nodes.isCurrent) readIfChanged();
  }

  async #read(signal: AbortSignal = this.#drain.signal): Promise<void> {
    if (this.isDeleted) return;
    const { client, nodeName: name } = this.#drain;
    const invalidations = this.#invalidations;
    const node = await this.#drain.retry(() => getIfExists(client, Nodes, { name }, { signal }), signal);
    this.#invalidationsSeen = invalidations;
    this.#see(node);
  }

  #see(node: V1Node | undefined): void {
    this.uid ??= node?.metadata?.uid;
    this.isDeleted ||= !node || node.metadata?.uid !== this.uid;
    this.current = this.isDeleted ? undefined : node;
    this.#knownVersions.add(node?.metadata?.resourceVersion);
    this.#onChange();
  }
}
