import { groupOf, type KubeClient, type KubeObject, Namespaces, type Resource } from '@keelson/core';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { Informer, type InformerOptions } from '../cache/informer.ts';
import type { ControllerDefinition } from '../controller/controller-options.ts';
import type { Controller } from '../controller/controller.ts';
import type { ManagerOptions } from '../manager/manager-options.ts';
import { Manager } from '../manager/manager.ts';
import type { Runnable } from '../manager/task-group.ts';
import { checkOperator, type Operator, WEBHOOK_PORT } from './operator.ts';
import { type AccessRule, checkRule } from './rbac.ts';

/** The options that an operator gives to the `WebhookServer` of `@keelson/webhook`. */
export interface WebhookSettings {
  name: string;
  port: number;
  host?: string | undefined;
  reachedAt: { service: { namespace: string; name: string; port: number } } | { url: string };
  certificate: { secret: { namespace: string; name: string } };
  register?: 'all' | 'temporary' | undefined;
}

/** What an operator needs of that server. */
export interface OperatorWebhooks {
  setupWithManager(manager: Manager): void;
  manifests(): KubeObject[];
  readonly convertedCrds: readonly string[];
}

export interface OperatorManagerOptions extends ManagerOptions {
  /** Where to serve and register the webhooks. Default: they are not served. */
  webhooks?: WebhookSettings | undefined;
}

const READ = ['get', 'list', 'watch'];

/** The settings behind the Service that `manifestsFor` generates. */
export function installedWebhooks(
  name: string,
  namespace: string,
  port: number = WEBHOOK_PORT,
): WebhookSettings {
  const secret = { namespace, name: `${name}-webhooks` };
  return { name, port, reachedAt: { service: { namespace, name, port } }, certificate: { secret } };
}

/**
 * The manager of an operator, with `setup` done. It notes the rights that each controller and informer needs.
 * Create one yourself to run an operator in a test.
 *
 * @example
 * await new OperatorManager(operator, { client, namespace }).run({ signal });
 */
export class OperatorManager extends Manager {
  readonly name: string;
  readonly #operator: Operator;
  readonly #webhookSettings: WebhookSettings | undefined;
  readonly #rules: AccessRule[] = [];
  readonly #knownInformers = new Set<object>();
  #webhookServer: OperatorWebhooks | undefined;

  constructor(operator: Operator, options: OperatorManagerOptions) {
    checkOperator(operator);
    const { gracePeriodMs, syncTimeoutMs, idleTimeoutMs } = operator;
    const namespaces = options.namespace ? undefined : (options.namespaces ?? operator.namespaces);
    super({ gracePeriodMs, syncTimeoutMs, idleTimeoutMs, ...options, namespaces });
    this.name = operator.name;
    this.#operator = operator;
    this.#webhookSettings = options.webhooks;
    this.addRules(operator.rules ?? []);
    if (namespaces && !Array.isArray(namespaces)) this.#reads(Namespaces);
    const result = operator.setup(this);
    if (result instanceof Promise) {
      result.catch(() => {});
      throw new TypeError(
        'setup cannot be async, since manifestsFor calls it too. Await before you define the operator, or in manager.add({ run }).',
      );
    }
  }

  /** The rights that have been declared so far. */
  get rules(): readonly AccessRule[] {
    return this.#rules;
  }

  /** The server that `webhooks` has made, if it was called. */
  get webhookServer(): OperatorWebhooks | undefined {
    return this.#webhookServer;
  }

  /** Declares rights beside the code that needs them. It is the same as listing them in the operator's `rules`. */
  addRules(rules: readonly AccessRule[]): void {
    rules.forEach(checkRule);
    this.#rules.push(...rules);
  }

  /**
   * The operator's one webhook server, with its address, certificate and registration arranged.
   *
   * @example
   * manager.webhooks(WebhookServer).validate(Websites, ({ spec }) => (spec.image ? [] : ['name an image']));
   */
  webhooks<Server extends OperatorWebhooks>(
    WebhookServer: new (options: WebhookSettings & { client: KubeClient }) => Server,
  ): Server {
    if (typeof WebhookServer !== 'function')
      throw new TypeError('manager.webhooks needs the class WebhookServer of @keelson/webhook.');
    if (!this.#webhookServer) {
      const settings = this.#webhookSettings ?? installedWebhooks(this.name, this.name);
      this.#webhookServer = new WebhookServer({ ...settings, client: this.client });
      if (this.#webhookSettings) this.#webhookServer.setupWithManager(this);
    }
    return this.#webhookServer as Server;
  }

  override informerFor<T extends KubeObject>(
    resource: Resource<T>,
    options?: InformerOptions<T>,
  ): Informer<T> {
    const informer = super.informerFor(resource, options);
    // Only the first call for a kind sets its scope.
    if (this.#knownInformers.has(informer)) return informer;
    this.#knownInformers.add(informer);
    const hasOwnScope = options && ('namespace' in options || 'namespaces' in options);
    const listed = Array.isArray(options?.namespaces) ? options.namespaces : 'all';
    this.#reads(resource, hasOwnScope ? (options.namespace ? [options.namespace] : listed) : undefined);
    return informer;
  }

  override addController<
    T extends KubeObject,
    Watched extends KubeObject[],
    Children extends KubeObject[],
    Namespaced extends boolean = boolean,
  >(options: ControllerDefinition<T, Watched, Children, Namespaced>): Controller {
    const controller = super.addController(options);
    // Asking for an informer notes the rights that it needs.
    const { for: resource, owns = [], watches = [] } = options as unknown as ControllerDefinition<KubeObject>;
    this.informerFor(resource);
    const crdName = `${resource.plural}.${groupOf(resource.apiVersion)}`;
    const crd = this.#operator.crds?.find(({ metadata }) => metadata?.name === crdName);
    if (
      (crd as V1CustomResourceDefinition | undefined)?.spec.versions.some(
        ({ subresources }) => subresources?.status,
      )
    )
      this.addRules([{ resource, subresource: 'status', verbs: ['update'] }]);
    for (const owned of owns) {
      const verbs = [...READ, 'create', 'update', 'patch', 'delete'];
      this.addRules([
        { resource: 'resource' in owned ? owned.resource : owned, verbs },
        // A cluster that enforces owner permissions asks for it before a child may block its owner's deletion.
        { resource, subresource: 'finalizers', verbs: ['update'] },
      ]);
    }
    for (const watch of watches) {
      if ('informer' in watch) this.#runs(watch.informer);
      else this.informerFor(watch.resource);
    }
    return controller;
  }

  override add(runnable: Runnable, options?: Parameters<Manager['add']>[1]): void {
    super.add(runnable, options);
    if (runnable instanceof Informer) this.#runs(runnable);
  }

  #runs(informer: Informer<KubeObject>): void {
    if (!this.#knownInformers.has(informer))
      this.#reads(informer.resource, informer.namespace ? [informer.namespace] : 'all');
  }

  #reads(resource: Resource, namespaces?: AccessRule['namespaces']): void {
    this.addRules([{ resource, verbs: READ, namespaces }]);
  }
}
