import type { Abortable, KubeClient, KubeObject, Logger, Resource } from '@keelson/core';
import { createScope, quote } from '@keelson/core/toolkit';
import type { CacheReader } from '../cache/cache-reader.ts';
import { InformerCache } from '../cache/informer-cache.ts';
import { Informer, type InformerOptions } from '../cache/informer.ts';
import type { ControllerDefinition } from '../controller/controller-options.ts';
import { Controller, createController } from '../controller/controller.ts';
import { LeaderElector } from '../election/leader-elector.ts';
import { STANDARD_ERROR, withFields } from '../logging.ts';
import { EventRecorder } from '../objects/event-recorder.ts';
import { Gauge, Registry } from '../prometheus/prometheus.ts';
import { whenAborted } from '../when-aborted.ts';
import { Endpoints } from './endpoints.ts';
import { checkManagerOptions, GRACE_PERIOD_MS, type ManagerOptions } from './manager-options.ts';
import { serveHealth, serveMetrics } from './probes.ts';
import { recordProcess } from './process-metrics.ts';
import { type ReadyCheck, ReadyChecks } from './ready-checks.ts';
import { recordRequests } from './request-metrics.ts';
import { ReplicaTasks } from './replica-tasks.ts';
import { type Runnable, TaskGroup } from './task-group.ts';

const EVENT_FLUSH_MS = 3000;
const SYNC_TIMEOUT_MS = 120_000;

/**
 * Runs controllers on shared informers, with leader election, probes and metrics.
 *
 * @example
 * const manager = new Manager({ client, namespaces: ['shop', 'blog'] });
 * manager.addController({ name: 'websites', for: Websites, owns: [Deployments], reconcile });
 * await manager.run({ signal });
 */
export class Manager {
  readonly client: KubeClient;
  /** Reads from the shared informers, and returns copies. It shows every write made through `client`. */
  readonly cache: CacheReader;
  /** Another name for `cache`. */
  readonly reader: CacheReader;
  /** What `/metrics` serves. Register metrics of your own here. */
  readonly registry: Registry = new Registry();
  /** The given logger, or one that writes warnings and errors to standard error. */
  readonly logger: Logger;
  readonly #logger: Logger;
  readonly #options: ManagerOptions;
  readonly #cache: InformerCache;
  readonly #elector: LeaderElector | undefined;
  readonly #runnables = new Map<string, Runnable>();
  readonly #replicaTasks = new ReplicaTasks();
  readonly #readyChecks = new ReadyChecks();
  readonly #recorders = new Map<string, EventRecorder>();
  #phase: 'new' | 'standby' | 'syncing' | 'running' | 'stopping' = 'new';
  #urls: { metrics?: string; health?: string } = {};
  #tasks: TaskGroup | undefined;

  constructor(options: ManagerOptions) {
    const { client, namespace, namespaces, idleTimeoutMs, leaderElection } = options;
    checkManagerOptions(options);
    this.client = client;
    const logger = (this.logger = options.logger ?? STANDARD_ERROR);
    this.#logger = withFields(logger);
    this.#options = options;
    this.reader =
      this.cache =
      this.#cache =
        new InformerCache(client, { namespace, namespaces, idleTimeoutMs, logger });
    if (leaderElection) {
      this.#elector = new LeaderElector(client, { logger, ...leaderElection });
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
    return this.#elector?.isLeader ?? this.#phase === 'running';
  }

  /** True once the caches have synced, and always on a standby, so that rollouts can proceed. `/readyz` adds the ready checks. */
  get isReady(): boolean {
    return (this.#phase === 'running' || this.#phase === 'standby') && this.#replicaTasks.hasSynced;
  }

  /** The base URL of each listener, once it listens. */
  get urls(): { readonly metrics?: string; readonly health?: string } {
    return this.#urls;
  }

  /** The shared informer of a resource. Only the first call for it, before any controller's, may pass `options`. */
  informerFor<T extends KubeObject>(resource: Resource<T>, options?: InformerOptions<T>): Informer<T> {
    return this.#cache.informerFor(resource, options);
  }

  /**
   * Adds a controller, before or while the manager runs. Its name must be unique.
   *
   * @example
   * manager.addController({
   *   name: 'websites',
   *   for: Websites,
   *   owns: [Deployments],
   *   async reconcile(key, { signal }) {
   *     const website = await manager.cache.find(Websites, key, { signal });
   *     if (website) await deploy(website, signal);
   *   },
   * });
   */
  addController<
    T extends KubeObject,
    Watched extends KubeObject[],
    Children extends KubeObject[],
    Namespaced extends boolean = boolean,
  >(options: ControllerDefinition<T, Watched, Children, Namespaced>): Controller {
    const name = `controller ${options.name}`;
    if (this.#runnables.has(name)) {
      throw new Error(`There is already a controller named ${quote(options.name)}. Choose another name.`);
    }
    const controller = createController(
      this.#cache,
      { ...options, logger: options.logger ?? this.logger },
      this,
    );
    for (const watch of options.watches ?? []) if ('informer' in watch) this.#cache.add(watch.informer);
    this.#add(name, controller);
    return controller;
  }

  /**
   * Runs something of your own alongside the controllers. Its failure stops the manager. Controllers wait for an
   * `Informer` to sync. With `needsLeadership: false` it runs on every replica, from before the caches load until
   * the controllers have stopped, as a webhook server must.
   *
   * @example
   * manager.add(webhooks, { needsLeadership: false });
   */
  add(runnable: Runnable, { needsLeadership = true }: { needsLeadership?: boolean | undefined } = {}): void {
    if (typeof runnable?.run !== 'function')
      throw new TypeError('manager.add needs an object with a run method.');
    if (!needsLeadership) this.#replicaTasks.add(runnable);
    if (runnable instanceof Informer) this.#cache.add(runnable);
    else if (needsLeadership) this.#add(`runnable ${this.#runnables.size + 1}`, runnable);
  }

  /**
   * Makes `/readyz` depend on `check`, on every replica. It fails if it returns `false`, throws or takes 900 ms.
   *
   * @example
   * manager.addReadyCheck('webhooks', () => webhooks.isReady);
   */
  addReadyCheck(name: string, check: ReadyCheck): void {
    this.#readyChecks.add(name, check);
  }

  /** A recorder whose Events name this component. Pending Events are written when the manager stops. */
  eventRecorderFor(component: string): EventRecorder {
    const recorder =
      this.#recorders.get(component) ?? new EventRecorder(this.client, { component, logger: this.#logger });
    this.#recorders.set(component, recorder);
    return recorder;
  }

  /**
   * Runs until the signal aborts, lets running reconciles finish, releases the lease and resolves. Rejects with
   * a `LeadershipLostError` or a `CacheSyncError`, or if a reconcile keeps running after it was aborted.
   */
  async run({ signal }: Abortable = {}): Promise<void> {
    if (this.#phase !== 'new') throw new Error('This manager has already been run. Create a new one.');
    this.#phase = this.#elector ? 'standby' : 'syncing';
    const stop = createScope({ signal });
    const endpoints = new Endpoints();
    const { client, gracePeriodMs = GRACE_PERIOD_MS } = this.#options;
    recordProcess(this.registry);
    const stopRecording = recordRequests(this.registry, client);

    // A standby loads only what it reads.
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
      await this.#replicaTasks.runAround(
        () => this.#elector?.run(lead, stop) ?? lead(stop),
        stop,
        gracePeriodMs,
      );
    } finally {
      this.#phase = 'stopping';
      stop.close();
      caching.abort();
      const recorders = [...this.#recorders.values()];
      await Promise.all([
        endpoints.close(),
        ...recorders.map((recorder) => recorder.close({ timeoutMs: EVENT_FLUSH_MS })),
      ]);
      stopRecording();
    }
    await cacheRun;
  }

  #lead(signal: AbortSignal, lost: AbortSignal | undefined): Promise<void> {
    const { gracePeriodMs = GRACE_PERIOD_MS, syncTimeoutMs = SYNC_TIMEOUT_MS } = this.#options;
    const tasks = new TaskGroup({ signal, cancel: lost, gracePeriodMs });
    this.#phase = 'syncing';
    tasks.start('the caches', {
      run: async ({ signal }) => {
        // An informer that ran on a standby may not have shown the previous leader's last writes yet.
        await this.#cache.synced({ signal, timeoutMs: syncTimeoutMs, fresh: this.#elector !== undefined });
        signal.throwIfAborted();
        this.#phase = 'running';
        this.#tasks = tasks;
        // A copy, since a runnable that adds another starts that itself.
        for (const [name, runnable] of Array.from(this.#runnables)) tasks.start(name, runnable);
        await whenAborted(signal);
        this.#phase = 'stopping';
        this.#logger.info({}, 'Stopping');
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
    this.#urls = {
      ...(metrics && { metrics: await serveMetrics(endpoints, metrics, this.registry) }),
      ...(health && {
        health: await serveHealth(
          endpoints,
          health,
          () => this.#whyNotHealthy(),
          () => this.#whyNotReady(),
        ),
      }),
    };
    if (metrics || health) this.#logger.info(this.#urls, 'Listening');
  }

  #whyNotHealthy(): string | undefined {
    const stalled = [...this.#runnables].filter(([, task]) => task instanceof Controller && task.isStalled);
    return stalled.length > 0 ? `stalled: ${stalled.map(([name]) => name).join(', ')}` : undefined;
  }

  async #whyNotReady(): Promise<string | undefined> {
    if (!this.isReady) return this.#phase === 'standby' ? 'syncing' : this.#phase;
    const failing = await this.#readyChecks.failing(this.#logger);
    return failing.length > 0 ? `failing: ${failing.join(', ')}` : undefined;
  }
}
