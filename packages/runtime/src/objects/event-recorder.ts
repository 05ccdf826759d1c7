import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import {
  createScope,
  Events,
  isAlreadyExists,
  isNotFound,
  isTransient,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Logger,
  onAbort,
  quote,
  retry,
  type ScopeOptions,
  sleep,
} from '@keelson/core';
import type { CoreV1Event } from '@kubernetes/client-node';
import { withFields } from '../logging.ts';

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

interface Series {
  event: CoreV1Event & { count: number; lastTimestamp: Date };
  isStored: boolean;
}

const MOST_REMEMBERED = 4096;
const MOST_UNWRITTEN = 1000;
const LONGEST_MESSAGE = 1024;
const ROUND_MS = 500;

/** Writes Events in the background. A repeat raises the `count` of the first Event instead of making another. */
export class EventRecorder {
  readonly #client: Pick<KubeClient, 'create' | 'patch'>;
  readonly #component: string;
  readonly #logger: Logger;
  /** Least recently used first. */
  readonly #remembered = new Map<string, Series>();
  readonly #unwritten = new Set<Series>();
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

  /** Returns at once. Events are a courtesy: one that cannot be written is logged and dropped. */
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
    const facts = { involvedObject, type, reason, message: message.slice(0, LONGEST_MESSAGE) };
    const id = JSON.stringify(facts);
    const series = this.#remembered.get(id) ?? this.#newSeries(facts);
    if (this.#unwritten.size >= MOST_UNWRITTEN && !this.#unwritten.has(series)) {
      this.#logger.warn({ reason }, `Dropped an Event, since ${MOST_UNWRITTEN} are waiting to be written`);
      return;
    }
    series.event.count++;
    series.event.lastTimestamp = new Date();
    this.#remembered.delete(id);
    this.#remembered.set(id, series);
    if (this.#remembered.size > MOST_REMEMBERED)
      this.#remembered.delete(this.#remembered.keys().next().value ?? '');
    this.#unwritten.add(series);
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

  #newSeries(facts: Pick<CoreV1Event, 'involvedObject'>): Series {
    const { name = '', namespace = 'default' } = facts.involvedObject;
    // Some kinds allow names that an Event does not.
    const prefix =
      name
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '-')
        .slice(0, 200)
        .replace(/^-|-$/g, '') || 'event';
    const now = new Date();
    const event = {
      ...facts,
      metadata: {
        namespace,
        name: `${prefix}.${now.getTime().toString(16)}${randomBytes(4).toString('hex')}`,
      },
      source: { component: this.#component },
      reportingComponent: this.#component,
      reportingInstance: hostname(),
      firstTimestamp: now,
      lastTimestamp: now,
      count: 0,
    };
    return { event, isStored: false };
  }

  async #writeAll(): Promise<void> {
    const { signal } = this.#closed;
    while (this.#unwritten.size > 0 && !signal.aborted) {
      for (const series of Array.from(this.#unwritten)) {
        if (signal.aborted) break;
        this.#unwritten.delete(series);
        await retry(() => this.#write(series, signal), { signal, shouldRetry: isTransient }).catch(
          (error: unknown) =>
            this.#logger.warn(
              { err: error, reason: series.event.reason },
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
    const { event, isStored } = series;
    try {
      if (isStored) {
        const body = { count: event.count, lastTimestamp: event.lastTimestamp };
        await this.#client.patch(Events, keyOf(event), { type: 'merge', body }, { signal });
      } else {
        await this.#client.create(Events, event, { signal });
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
