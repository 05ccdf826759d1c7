import { CustomResourceDefinitions, isForbidden, type KubeClient, type Logger, toWire } from '@keelson/core';
import type { Call } from '../serving/call.ts';
import { watchObject } from '../watch-object.ts';
import type { Schema } from './as-stored.ts';

export type Schemas = ReadonlyMap<string, Schema | undefined>;

// For a server that may not watch.
const MAX_AGE_MS = 60_000;

/**
 * The schemas of a CRD, as the cluster has them. They decide what the API server drops, and during a rolling update
 * they may be another release's.
 */
export class LiveSchemas {
  readonly crdName: string;
  #read: (() => Promise<Schemas>) | undefined;
  #cached: { schemas: Promise<Schemas>; at: number } | undefined;

  constructor(crdName: string) {
    this.crdName = crdName;
  }

  /** Rejects without the right to read the CRD. Any other failure is left to the next conversion. */
  async follow(
    client: Pick<KubeClient, 'get' | 'list' | 'watch'>,
    { signal, logger }: { signal: AbortSignal; logger: Logger | undefined },
  ): Promise<void> {
    const key = { name: this.crdName };
    const onChange = (): void => (this.#cached = undefined);
    watchObject(client, CustomResourceDefinitions, key, { onChange, signal, logger });
    this.#read = async () => {
      // The last replies are sent after the signal has aborted, so this read does not take it.
      const crd = await client.get(CustomResourceDefinitions, key, { maxRetries: 1 });
      const { versions } = toWire(CustomResourceDefinitions, crd)['spec'] as {
        versions: { name: string; schema?: { openAPIV3Schema?: Schema } }[];
      };
      return new Map(versions.map(({ name, schema }) => [name, schema?.openAPIV3Schema]));
    };
    await client.get(CustomResourceDefinitions, key, { signal, maxRetries: 0 }).catch((error: unknown) => {
      if (isForbidden(error)) throw error;
    });
  }

  /** Reads the CRD again if the watch has not shown one of these versions yet. */
  async get(versions: string[], call: Call): Promise<Schemas> {
    const isFresh = this.#cached && performance.now() - this.#cached.at < MAX_AGE_MS;
    const known = isFresh ? await this.#cached?.schemas.catch(() => undefined) : undefined;
    if (known && versions.every((version) => known.has(version))) return known;
    const schemas = (this.#read as () => Promise<Schemas>)();
    this.#cached = { schemas, at: performance.now() };
    return call.limit(schemas);
  }
}
