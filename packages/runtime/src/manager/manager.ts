import {
  type Abortable,
  checkDuration,
  createScope,
  type KubeClient,
  type KubeObject,
  type Logger,
  quote,
  type Resource,
} from '@keelson/core';
import { Gauge, Registry } from '@prometheus-io/client';
import { type CacheReader, InformerCache, type InformerCacheOptions } from '../cache/informer-cache.ts';
import type { Informer, InformerOptions } from '../cache/informer.ts';
import { type Controller, type ControllerOptions, createController } from '../controller/controller.ts';
import { type LeaderElectionOptions, LeaderElector } from '../election/leader-elector.ts';
import { withFields } from '../logging.ts';
import { EventRecorder } from '../objects/event-recorder.ts';
import { whenAborted } from '../when-aborted.ts';
import { checkListenOptions, Endpoints, type ListenOptions } from './endpoints.ts';
import { type Runnable, TaskGroup } from './task-group.ts';

export interface ManagerOptions extends InformerCacheOptions {
  client: KubeClient;
  /** Reconciles only while it holds this Lease. A `client` of its own keeps renewals out of a busy one's line. */
  leaderElection?: (LeaderElectionOptions & { client?: KubeClient | undefined }) | undefined;
  /** Serves `/metrics`. Default: no listener. */
  metrics?: ListenOptions | undefined;
  /** Serves `/healthz` and `/readyz`. Default: no listener. */
  health?: ListenOptions | undefined;
  /** How long running reconciles may go on after a stop. Default 20,000, to fit a pod's 30 s. */
  gracePeriodMs?: number | undefined;
  /** How long the caches may take to load. Default 120,000. */
  syncTimeoutMs?: number | undefined;
}

const EVENT_FLUSH_MS = 3000;

/** Runs controllers on shared informers, with leader election, probes and metrics. */
export class Manager {
  readonly client: KubeClient;
  /** Reads from the shared informers, and hands out copies. */
  readonly cache: CacheReader;
  /** What `/metrics` serves. Register metrics of your own here. */
  readonly registry: Registry = new Registry();
  /** The given logger, or a silent one. */
  readonly logger: Logger;
  readonly #options: ManagerOptions;
  readonly #cache: InformerCache;
  readonly #elector: LeaderElector | undefined;
  readonly #runnables = new Map<string, Runnable>();
  readonly #recorders = new Map<string, EventRecorder>();
  #phase: 'new' | 'standby' | 'syncing' | 'running' | 'stopping' = 'new';
  #urls: { metrics?: string; health?: string } = {};
  #tasks: TaskGroup | undefined;

  constructor(options: ManagerOptions) {
    const { client, namespace, idleTimeoutMs, leaderElection, logger } = options;
    if (typeof client?.watch !== 'function') {
      throw new TypeError('A manager needs a client: pass { client: createClient(kubeConfig) }.');
    }
    checkDuration('gracePeriodMs', options.gracePeriodMs);
    checkDuration('syncTimeoutMs', options.syncTimeoutMs);
    checkListenOptions('metrics', options.metrics);
    checkListenOptions('health', options.health);
    this.client = client;
    this.logger = logger ?? withFields(undefined);
    this.#options = options;
    this.cache = this.#cache = new InformerCache(client, { namespace, idleTimeoutMs, logger });
    if (leaderElection) {
      this.#elector = new LeaderElector(leaderElection.client ?? client, { logger, ...leaderElection });
      const status: Gauge<string> = new Gauge({
        name: 'leader_election_master_status',
        help: '1 while this process holds the lease.',
        labelNames: ['name'],
        registers: [this.registry],
        collect: () => status.set({ name: leaderElection.name }, Number(this.isLeader)),
      });
    }
  }

  /** True while it holds the lease; without leader election, while it runs. */
  get isLeader(): boolean {
    return this.#elector?.isLeader ?? this.isReady;
  }

  /** What `/readyz` says: true once the caches have synced, and on a standby, so that rollouts can proceed. */
  get isReady(): boolean {
    return this.#phase === 'running' || this.#phase === 'standby';
  }

  /** The base URL of each listener, once it listens. */
  get urls(): { readonly metrics?: string; readonly health?: string } {
    return this.#urls;
  }

  /** The shared informer of a resource. Only the first call for it, before any controller's, may give `options`. */
  informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T> {
    return this.#cache.informerFor(resource, options);
  }

  /** Adds a controller, before or while the manager runs. Its name must be new. */
  addController<T extends KubeObject, Watched extends KubeObject[]>(
    options: ControllerOptions<T, Watched>,
  ): Controller {
    const name = `controller ${options.name}`;
    if (this.#runnables.has(name)) {
      throw new Error(`There is already a controller named ${quote(options.name)}. Choose another name.`);
    }
    const controller = createController(this.#cache, { logger: this.#options.logger, ...options }, this);
    this.#add(name, controller);
    return controller;
  }

  /** Runs something of your own, such as an unshared informer, alongside the controllers. Its failure stops the manager. */
  add(runnable: Runnable): void {
    this.#add(`runnable ${this.#runnables.size + 1}`, runnable);
  }

  /** A recorder whose Events name this component. What it still holds is written when the manager stops. */
  eventRecorderFor(component: string): EventRecorder {
    const recorder =
      this.#recorders.get(component) ?? new EventRecorder(this.client, { component, logger: this.logger });
    this.#recorders.set(component, recorder);
    return recorder;
  }

  /**
   * Runs until the signal aborts, lets running reconciles finish, releases the lease and resolves. Rejects with
   * a `LeadershipLostError` or a `CacheSyncError`, or if a reconcile goes on although it was aborted.
   */
  async run({ signal }: Abortable = {}): Promise<void> {
    if (this.#phase !== 'new') throw new Error('This manager has been run. Create a new one.');
    this.#phase = this.#elector ? 'standby' : 'syncing';
    const stop = createScope({ signal });
    const endpoints = new Endpoints();

    // A standby loads nothing, so a new leader starts from lists that hold all that the last one wrote.
    // The informers outlive the stop, since reconciles that are finishing still read from them.
    const caching = new AbortController();
    let startInformers!: () => void;
    const startWhen = new Promise<void>((resolve) => (startInformers = resolve));
    const cacheRun = this.#cache.run({ signal: caching.signal, startWhen });
    cacheRun.catch((error) => stop.close(error));

    const lead = ({ signal, lost }: { signal: AbortSignal; lost?: AbortSignal }): Promise<void> => {
      startInformers();
      return this.#lead(signal, lost);
    };
    try {
      await this.#listen(endpoints);
      await (this.#elector ? this.#elector.run(lead, stop) : lead(stop));
    } finally {
      this.#phase = 'stopping';
      stop.close();
      caching.abort();
      const recorders = [...this.#recorders.values()];
      await Promise.all([
        endpoints.close(),
        ...recorders.map((recorder) => recorder.close({ timeoutMs: EVENT_FLUSH_MS })),
      ]);
    }
    await cacheRun;
  }

  #lead(signal: AbortSignal, lost: AbortSignal | undefined): Promise<void> {
    const { gracePeriodMs = 20_000, syncTimeoutMs = 120_000 } = this.#options;
    const tasks = new TaskGroup({ signal, cancel: lost, gracePeriodMs });
    this.#phase = 'syncing';
    tasks.start('the caches', {
      run: async ({ signal }) => {
        await this.#cache.synced({ signal, timeoutMs: syncTimeoutMs });
        signal.throwIfAborted();
        this.#phase = 'running';
        this.#tasks = tasks;
        // A copy, since a runnable that adds another starts that itself.
        for (const [name, runnable] of Array.from(this.#runnables)) tasks.start(name, runnable);
        await whenAborted(signal);
        this.#phase = 'stopping';
        this.logger.info({}, 'Stopping');
      },
    });
    return tasks.ended();
  }

  #add(name: string, runnable: Runnable): void {
    this.#runnables.set(name, runnable);
    this.#tasks?.start(name, runnable);
  }

  async #listen(endpoints: Endpoints): Promise<void> {
    const { metrics, health } = this.#options;
    const ok = { status: 200, body: 'ok' };
    this.#urls = {
      ...(metrics && {
        metrics: await endpoints.serve(metrics, {
          '/metrics': async () => ({
            status: 200,
            body: await this.registry.metrics(),
            contentType: this.registry.contentType,
          }),
        }),
      }),
      ...(health && {
        health: await endpoints.serve(health, {
          '/healthz': () => ok,
          '/readyz': () => (this.isReady ? ok : { status: 503, body: this.#phase }),
        }),
      }),
    };
    if (metrics || health) this.logger.info(this.#urls, 'Listening');
  }
}
