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
  /** The source of each Event. */
  component: string;
  /** Logs Events that could not be written. */
  logger?: Logger | undefined;
}

export interface EventDetails {
  /** Default `Normal`. */
  type?: 'Normal' | 'Warning' | undefined;
  /** One CamelCase word, such as `Drained`. */
  reason: string;
  /** Truncated to 1,024 characters. */
  message: string;
}

const MAX_UNWRITTEN = 1000;
const ROUND_MS = 500;

/**
 * Writes Events in the background. A repeated Event increments the `count` of the first. From the tenth distinct
 * message with the same reason, messages are combined into one Event. Each object gets a burst of 25 writes per
 * Event type, then one every five minutes.
 *
 * @example
 * const events = manager.eventRecorderFor('websites');
 * events.record(website, { type: 'Warning', reason: 'MissingSecret', message: 'Secret tls does not exist' });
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
        'An Event needs an object with apiVersion, kind and a name. Pass the object as you read it from the cluster.',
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
      this.#logger.warn({ reason }, `Dropped an Event because ${MAX_UNWRITTEN} are waiting to be written`);
      return;
    }
    this.#unwritten.set(id, { ...series, count: series.count + 1, lastTimestamp: now });
    this.#writing ??= this.#writeAll();
  }

  /** Writes the pending Events, and ignores later Events. It gives up, and still resolves, on a timeout or an abort. */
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
      // Duplicates are counted meanwhile, so a busy loop costs one write per round. Closing cuts the pause short.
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
