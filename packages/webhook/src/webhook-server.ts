import type { Abortable, KubeObject, Logger, Resource } from '@keelson/core';
import { createScope, Notifier, safeLogger, withDeadline } from '@keelson/core/toolkit';
import type {
  V1MutatingWebhookConfiguration,
  V1ValidatingWebhookConfiguration,
} from '@kubernetes/client-node';
import { admissionRoute } from './admission/admission-route.ts';
import {
  type AdmissionMutator,
  createHook,
  type Hook,
  type MutateOptions,
  type Reviewed,
  type Subresource,
  type ValidateOptions,
  type Validator,
} from './admission/hook.ts';
import type { CertificateSource } from './certificates/certificate-source.ts';
import { FolderSource } from './certificates/folder-source.ts';
import { SecretSource } from './certificates/secret-source.ts';
import { ConversionRoute } from './conversion/conversion-route.ts';
import type { Converters, HubConverters, VersionName } from './conversion/converters.ts';
import { Maintainer } from './maintainer.ts';
import { checkOptions, DEFAULT_LIFETIME_MS, type WebhookServerOptions } from './options.ts';
import { CONVERSION_PATH, hostOf, loopbackOf } from './registration/address.ts';
import { configurationFor, type Registered } from './registration/configurations.ts';
import { Registrar } from './registration/registrar.ts';
import { HeapBudget } from './serving/heap-budget.ts';
import { Listener } from './serving/listener.ts';
import { Metrics, type MetricsRegistry } from './serving/metrics.ts';
import type { Route } from './serving/route.ts';

const WITHDRAW_MS = 5000;

/**
 * Serves admission and conversion webhooks, keeps its certificate fresh, and registers itself with the API server.
 * Run it on every replica.
 *
 * @example
 * const webhooks = new WebhookServer({
 *   client,
 *   name: 'website-operator',
 *   port: 9443,
 *   reachedAt: { service: { namespace: 'websites', name: 'webhooks' } },
 *   certificate: { secret: { namespace: 'websites', name: 'webhook-certificate' } },
 * });
 * webhooks.validate(Websites, ({ spec }) => (spec.image.endsWith(':latest') ? ['pin the image'] : []));
 * webhooks.setupWithManager(manager);
 */
export class WebhookServer {
  readonly #options: WebhookServerOptions;
  #logger: Logger | undefined;
  readonly #hooks: Hook[] = [];
  readonly #budget = new HeapBudget();
  readonly #conversion = new ConversionRoute(this.#budget);
  readonly #routes = new Map<string, Route>();
  readonly #listener: Listener;
  readonly #metrics: Metrics = new Metrics(() => this.#listener.pair?.expiresAt);
  readonly #changes = new Notifier();
  #maintainer: Maintainer | undefined;
  #ended: { error: unknown } | undefined;
  #sharedWait: Promise<void> | undefined;

  constructor(options: WebhookServerOptions) {
    checkOptions(options);
    const { port, host = loopbackOf(options.reachedAt), registry } = options;
    this.#options = options;
    this.#logger = safeLogger(options.logger);
    if (registry) this.#metrics.addTo(registry);
    this.#listener = new Listener({
      port,
      host,
      routes: this.#routes,
      metrics: this.#metrics,
      getLogger: () => this.#logger,
    });
  }

  /** True while it listens with a certificate that has not expired, once it has registered. */
  get isReady(): boolean {
    const expiresAt = this.#listener.pair?.expiresAt ?? 0;
    return !this.#ended && this.#maintainer?.isRegistered === true && expiresAt > Date.now();
  }

  /** The names of the CRDs that it converts. */
  get convertedCrds(): readonly string[] {
    return this.#conversion.crds;
  }

  /** The port, while it listens. */
  get port(): number | undefined {
    return this.#listener.port;
  }

  /**
   * Adds a validating webhook. The request is denied if `validator` returns problems, throws or runs out of time.
   *
   * @example
   * server.validate(Databases, ({ spec }) => (spec.replicas % 2 ? [] : ['spec.replicas must be odd']));
   */
  validate<T extends KubeObject, S extends Subresource = 'status'>(
    resource: Resource<T>,
    validator: Validator<NoInfer<Reviewed<T, S>>>,
    options: ValidateOptions<S> = {},
  ): void {
    this.#addHook(createHook('validate', resource, validator, options));
  }

  /**
   * Adds a mutating webhook. The patch holds only what `mutator` changed, so fields that it does not know stay.
   *
   * @example
   * server.mutate(Databases, ({ spec }) => {
   *   spec.tier ??= 'standard';
   * });
   */
  mutate<T extends KubeObject, S extends Subresource = 'status'>(
    resource: Resource<T>,
    mutator: AdmissionMutator<NoInfer<Reviewed<T, S>>>,
    options: MutateOptions<S> = {},
  ): void {
    this.#addHook(createHook('mutate', resource, mutator, options));
  }

  /**
   * Converts between the versions of a custom resource, through the version `hub`, which need not be the stored one.
   * What a version has no place for is kept in annotations, so a converter need only map the fields that it can.
   *
   * @example
   * const v1alpha1 = {
   *   toHub: ({ spec }) => ({ spec: { replicas: spec.size } }),
   *   fromHub: ({ spec }) => ({ spec: { size: spec.replicas } }),
   * };
   * server.convert(Databases, { v1alpha1 }, { hub: 'v1' });
   */
  convert<R extends Resource, Hub extends VersionName<R>>(
    resource: R,
    converters: NoInfer<HubConverters<R, Hub>>,
    options: { hub: Hub },
  ): void;
  /** Converts through the storage version, with `toStorage` and `fromStorage`. */
  convert<R extends Resource>(resource: R, converters: NoInfer<Converters<R>>): void;
  convert(resource: Resource, converters: object, options?: { hub: string }): void {
    this.#checkNotStarted();
    this.#conversion.add(resource, converters, options?.hub);
    this.#routes.set(CONVERSION_PATH, this.#conversion);
  }

  /** Lets a manager run the server on every replica, and count it in `/readyz` and `/metrics`. It also lends its logger. */
  setupWithManager(manager: {
    registry: MetricsRegistry;
    logger?: Logger | undefined;
    add(server: Pick<WebhookServer, 'run'>, options: { needsLeadership: false }): void;
    addReadyCheck(name: string, check: () => boolean): void;
  }): void {
    if (typeof manager?.addReadyCheck !== 'function') {
      throw new TypeError('setupWithManager needs a Manager of @keelson/runtime.');
    }
    this.#checkNotStarted();
    this.#metrics.addTo(manager.registry);
    this.#logger ??= safeLogger(manager.logger);
    manager.addReadyCheck('webhooks', () => this.isReady);
    manager.add(this, { needsLeadership: false });
  }

  /** The webhook configurations, with no `caBundle`, for a tool such as Argo CD to apply. It needs no cluster. */
  manifests(): (V1MutatingWebhookConfiguration | V1ValidatingWebhookConfiguration)[] {
    return (['mutate', 'validate'] as const)
      .map((type) => configurationFor(type, this.#registered()))
      .filter(({ webhooks }) => webhooks?.length);
  }

  /**
   * Serves until the signal aborts, gives running handlers 2 s to finish (none once `cancel` aborts), and resolves.
   * The registration stays, for the other replicas. Rejects if it cannot start, as with a missing permission.
   */
  async run({ signal, cancel }: Abortable & { cancel?: AbortSignal | undefined } = {}): Promise<void> {
    if (this.#maintainer) throw new Error('This webhook server has been run. Create a new one.');
    const { client, register = 'all' } = this.#options;
    const logger = this.#logger;
    const source = this.#createSource();
    const registrar =
      register === 'none'
        ? undefined
        : new Registrar({
            ...this.#registered(),
            client,
            source,
            ownsObjects: register !== 'caBundle',
            logger,
          });
    this.#maintainer = new Maintainer({
      source,
      registrar,
      serve: (pair) => this.#listener.serve(pair),
      onPass: this.#changes.notify,
      logger,
    });
    const scope = createScope({ signal });
    try {
      await this.#conversion.followSchemas(client, { signal: scope.signal, logger });
      await this.#maintainer.run(scope.signal);
    } catch (error) {
      this.#ended = { error: signal?.aborted ? new Error('The webhook server has stopped.') : error };
      if (!signal?.aborted) throw error;
    } finally {
      scope.close();
      this.#changes.notify();
      if (register === 'temporary') {
        await registrar
          ?.withdraw(AbortSignal.timeout(WITHDRAW_MS))
          .catch((err: unknown) => logger?.warn({ err }, 'The webhooks are still registered'));
      }
      await this.#listener.close(cancel);
    }
  }

  /** Waits until `isReady`. Rejects with what `run` failed with, if the server has stopped, or after `timeoutMs`. */
  ready({ signal, timeoutMs }: Abortable & { timeoutMs?: number | undefined } = {}): Promise<void> {
    const isReady = (): boolean => {
      if (this.#ended) throw this.#ended.error;
      return this.isReady;
    };
    if (!signal && timeoutMs === undefined) {
      // A probe that gives up cannot withdraw its wait, so all such callers share one.
      return (this.#sharedWait ??= this.#changes
        .until(isReady, undefined)
        .finally(() => (this.#sharedWait = undefined)));
    }
    const onTimeout = (): never => {
      const cause = this.#maintainer
        ? (this.#maintainer.problem ?? 'It is still starting.')
        : 'Call run() first.';
      throw new DOMException(`The webhook server was not ready in ${timeoutMs} ms. ${cause}`, 'TimeoutError');
    };
    return withDeadline({ signal, timeoutMs, onTimeout }, (waiting) => this.#changes.until(isReady, waiting));
  }

  #addHook(hook: Hook): void {
    this.#checkNotStarted();
    if (this.#routes.has(hook.path))
      throw new Error(`There is already a webhook ${hook.name}. Give this one a name.`);
    this.#hooks.push(hook);
    this.#routes.set(hook.path, admissionRoute(hook, this.#budget));
  }

  #checkNotStarted(): void {
    if (this.#maintainer) throw new Error('The webhook server has started. Add every webhook before run().');
  }

  #registered(): Registered {
    const { name, reachedAt, certificate, register } = this.#options;
    const secret = 'secret' in certificate ? certificate.secret : undefined;
    return {
      name,
      address: reachedAt,
      secret,
      hooks: this.#hooks,
      crds: this.convertedCrds,
      isTemporary: register === 'temporary',
    };
  }

  #createSource(): CertificateSource {
    const { client, certificate, reachedAt, register } = this.#options;
    const host = hostOf(reachedAt);
    if ('folder' in certificate)
      return new FolderSource({ folder: certificate.folder, host, registers: register !== 'none' });
    const {
      secret: { namespace, name },
      lifetimeMs = DEFAULT_LIFETIME_MS,
    } = certificate;
    return new SecretSource({ client, key: { namespace, name }, host, lifetimeMs, logger: this.#logger });
  }
}
