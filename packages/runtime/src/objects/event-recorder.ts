import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import {
  Events,
  isAlreadyExists,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Logger,
  retry,
  sleep,
} from '@keelson/core';
import { createScope, onAbort, quote, type ScopeOptions } from '@keelson/core/toolkit';
import { withFields } from '../logging.ts';
import { EventCorrelator, MAX_MESSAGE_LENGTH, type Series } from './event-correlator.ts';

export interface EventRecorderOptions {
  /** Shows as the source of each Event. */
  component: string;
  /** Told of Events that could not be written. */
  logger?: Logger | undefined;
}

export interface EventDetails {
  /** Default `Normal`. */
  type?: 'Normal' | 'Warning' | undefined;
  /** One CamelCase word, such as `Drained`. */
  reason: string;
  /** Cut at 1,024 characters. */
  message: string;
}

const MAX_UNWRITTEN = 1000;
const ROUND_MS = 500;

/**
 * Writes Events in the background. A repeat raises the `count` of the first Event, and from the tenth message
 * with one reason on, they are combined in one Event. One object gets 25 writes of each type, then one in five minutes.
 */
export class EventRecorder {
  readonly #client: Pick<KubeClient, 'create' | 'patch'>;
  readonly #component: string;
  readonly #logger: Logger;
  readonly #correlator = new EventCorrelator();
  readonly #unwritten = new Map<string, Series>();
  readonly #closing = new AbortController();
  readonly #closed = new AbortController();
  #writing: Promise<void> | undefined;

  constructor(client: Pick<KubeClient, 'create' | 'patch'>, { component, logger }: EventRecorderOptions) {
    if (!component)
      throw new TypeError('An event recorder needs a component: pass the name of your controller.');
    this.#client = client;
    this.#component = component;
    this.#logger = withFields(logger, { component });
  }

  /** Returns at once. An Event that cannot be written is logged and dropped. */
  record(object: KubeObject, { type = 'Normal', reason, message }: EventDetails): void {
    const { apiVersion, kind, metadata } = object;
    if (!apiVersion || !kind || !metadata?.name) {
      throw new TypeError(
        'An Event needs an object with apiVersion, kind and a name. Pass one that you read.',
      );
    }
    if (!reason || typeof message !== 'string') {
      throw new TypeError(
        `An Event needs a reason and a message, but got ${quote(reason)} and ${quote(message)}.`,
      );
    }
    if (this.#closing.signal.aborted) return;
    const involvedObject = {
      apiVersion,
      kind,
      ...(keyOf(object) as { name: string }),
      ...(metadata.uid && { uid: metadata.uid }),
    };
    const facts = { involvedObject, type, reason, message: message.slice(0, MAX_MESSAGE_LENGTH) };
    const id = JSON.stringify(facts);
    const now = new Date();
    const series = this.#unwritten.get(id) ?? { facts, count: 0, firstTimestamp: now, lastTimestamp: now };
    if (this.#unwritten.size >= MAX_UNWRITTEN && series.count === 0) {
      this.#logger.warn({ reason }, `Dropped an Event, since ${MAX_UNWRITTEN} are waiting to be written`);
      return;
    }
    this.#unwritten.set(id, { ...series, count: series.count + 1, lastTimestamp: now });
    this.#writing ??= this.#writeAll();
  }

  /** Writes what is waiting, and ignores later Events. It gives up, and still resolves, on a timeout or an abort. */
  async close(options: ScopeOptions = {}): Promise<void> {
    const scope = createScope(options);
    onAbort(scope.signal, () => this.#closed.abort());
    this.#closing.abort();
    await this.#writing;
    scope.close();
  }

  async #writeAll(): Promise<void> {
    const { signal } = this.#closed;
    while (this.#unwritten.size > 0 && !signal.aborted) {
      const changed = new Set(Array.from(this.#unwritten.values(), (series) => this.#correlator.add(series)));
      this.#unwritten.clear();
      for (const series of changed) {
        if (signal.aborted || !this.#correlator.takeWrite(series.facts)) continue;
        await retry(() => this.#write(series, signal), { signal, shouldRetry: isTransient }).catch(
          (error: unknown) =>
            this.#logger.warn(
              { err: error, reason: series.facts.reason },
              'Dropped an Event that could not be written',
            ),
        );
      }
      // Repeats pile up meanwhile, so a busy loop costs one write a round. Closing cuts the pause short.
      await sleep(ROUND_MS, { signal: this.#closing.signal }).catch(() => {});
    }
    this.#writing = undefined;
  }

  async #write(series: Series, signal: AbortSignal): Promise<void> {
    const { facts, count, firstTimestamp, lastTimestamp, isStored } = series;
    const { name = '', namespace = 'default' } = facts.involvedObject;
    const metadata = { namespace, name: (series.name ??= eventName(name)) };
    const latest = { count, lastTimestamp, message: facts.message };
    try {
      if (isStored) {
        await this.#client.patch(Events, metadata, { type: 'merge', body: latest }, { signal });
      } else {
        const component = this.#component;
        const source = {
          source: { component },
          reportingComponent: component,
          reportingInstance: hostname(),
        };
        await this.#client.create(
          Events,
          { ...facts, ...source, ...latest, metadata, firstTimestamp },
          { signal },
        );
      }
      series.isStored = true;
    } catch (error) {
      // Events expire after an hour, and a create whose reply was lost may have happened.
      if (!(isStored ? isNotFound(error) : isAlreadyExists(error))) throw error;
      series.isStored = !isStored;
      await this.#write(series, signal);
    }
  }
}

function eventName(objectName: string): string {
  // Some kinds allow names that an Event does not.
  const prefix = objectName
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 200)
    .replace(/^-|-$/g, '');
  return `${prefix || 'event'}.${Date.now().toString(16)}${randomBytes(4).toString('hex')}`;
}
