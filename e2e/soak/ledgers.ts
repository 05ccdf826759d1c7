import { createOrMutate } from '@keelson/apiclient';
import {
  ConfigMaps,
  editObject,
  getIfExists,
  isForbidden,
  isTransient,
  isUnauthorized,
  type KubeClient,
  type ObjectKey,
  sleep,
} from '@keelson/core';
import { InformerCache } from '@keelson/runtime';
import type { V1ConfigMap } from '@kubernetes/client-node';
import { Random } from './random.ts';
import { NAMESPACE, withRetries } from './world.ts';

/** A run that counts operations uses more writers: each waits for its replies, and backs off after a fault. */
const PACES = { steady: { writers: 8, pauseMs: 400 }, flatOut: { writers: 16, pauseMs: 0 } };
export const LEDGERS: { namespace: string; name: string }[] = Array.from({ length: 24 }, (_, n) => ({
  namespace: NAMESPACE,
  name: `ledger-${n}`,
}));

/**
 * Writers that share some ConfigMaps, each counting up under a key of its own. No read may ever show less than a
 * writer was told is stored.
 */
export class Ledgers {
  /** Calls that succeeded. */
  writes = 0;
  readonly #client: KubeClient;
  readonly #cache: InformerCache;
  readonly #problems: Set<string>;
  /** By ledger, then by writer. */
  readonly #acknowledged = new Map(LEDGERS.map(({ name }) => [name, new Map<string, number>()]));

  constructor(client: KubeClient, problems: Set<string>) {
    this.#client = client;
    this.#cache = new InformerCache(client, { namespace: NAMESPACE });
    this.#problems = problems;
  }

  /** Writes until the signal aborts. */
  async run(seed: string, pace: keyof typeof PACES, signal: AbortSignal): Promise<void> {
    const { writers, pauseMs } = PACES[pace];
    for (const metadata of LEDGERS)
      await withRetries(() => createOrMutate(this.#client, ConfigMaps, { metadata }, () => {}));
    const write = async (writer: string): Promise<void> => {
      const random = new Random(`${seed}/${writer}`);
      for (let serial = 1; !signal.aborted; serial++) {
        await this.#writeOnce(writer, serial, random, signal).catch((error: unknown) => {
          // A starting server also answers 401 and 403.
          const mayFail = signal.aborted || isTransient(error) || isForbidden(error) || isUnauthorized(error);
          if (!mayFail) this.#problems.add(`a write failed permanently: ${String(error)}`);
        });
        if (pauseMs > 0) await sleep(pauseMs);
      }
    };
    await Promise.all([
      this.#cache.run({ signal }),
      ...Array.from({ length: writers }, (_, n) => write(`writer-${n}`)),
    ]);
  }

  async checkStored(admin: KubeClient): Promise<void> {
    for (const key of LEDGERS)
      await this.#check('the server', key, () => withRetries(() => admin.get(ConfigMaps, key)));
  }

  async #writeOnce(writer: string, serial: number, random: Random, signal: AbortSignal): Promise<void> {
    const client = this.#client;
    const key = random.pick(LEDGERS);
    const count = (draft: V1ConfigMap): void =>
      void (draft.data = { ...draft.data, [writer]: String(serial) });
    await random.pick<() => Promise<unknown>>([
      () => editObject(client, ConfigMaps, key, count, { signal }),
      () => createOrMutate(client, ConfigMaps, { metadata: key }, count, { signal }),
      async () =>
        editObject(client, ConfigMaps, await this.#cache.get(ConfigMaps, key, { signal }), count, { signal }),
    ])();
    this.#acknowledged.get(key.name)?.set(writer, serial);
    this.writes++;
    await this.#check('the cache', key, () => this.#cache.find(ConfigMaps, key, { signal }));
    await this.#check('getIfExists', key, () => getIfExists(client, ConfigMaps, key, { signal }));
  }

  async #check(
    source: string,
    { name }: ObjectKey,
    read: () => Promise<V1ConfigMap | undefined>,
  ): Promise<void> {
    const acknowledged = [...(this.#acknowledged.get(name) ?? [])];
    const ledger = await read();
    if (acknowledged.some(([writer, serial]) => !(Number(ledger?.data?.[writer]) >= serial))) {
      this.#problems.add(`${source} ${ledger ? 'lacks a write to' : 'has no'} ${name}`);
    }
  }
}
