import {
  type Abortable,
  createClient,
  type KubeClient,
  type KubeObject,
  type ListResult,
  quote,
  type WatchEvent,
} from '@keelson/core';
import type { DryRunAction } from '../action.ts';
import type { DryRunGetter } from './getter.ts';

/** Reads a real cluster for a dry run. It sends nothing but GET requests. */
export class ClientBackedDryRunGetter implements DryRunGetter {
  /** The real client. What you write through it is really written. */
  readonly client: KubeClient;

  constructor(client: KubeClient) {
    if (typeof client?.get !== 'function') {
      throw new TypeError('ClientBackedDryRunGetter needs a client: pass createClient(kubeConfig).');
    }
    this.client = client;
  }

  /** A getter for the current context of a kubeconfig file. This call loads client-node. */
  static async fromKubeconfig(file: string): Promise<ClientBackedDryRunGetter> {
    const { KubeConfig } = await import('@kubernetes/client-node');
    const kubeConfig = new KubeConfig();
    try {
      kubeConfig.loadFromFile(file);
    } catch (error) {
      // The parser's error quotes lines of the file, which holds credentials.
      const why = (error as NodeJS.ErrnoException).code ?? 'it is malformed';
      throw new Error(`Cannot load the kubeconfig ${quote(file)}: ${why}. Check the path and the file.`);
    }
    return new ClientBackedDryRunGetter(createClient(kubeConfig));
  }

  handleGetAction(
    { resource, namespace, name = '', subresource }: DryRunAction,
    { signal }: Abortable = {},
  ): Promise<KubeObject> {
    return this.client.get(resource, { namespace, name }, { subresource, signal });
  }

  handleListAction(action: DryRunAction, { signal }: Abortable = {}): Promise<ListResult<KubeObject>> {
    const { resource, namespace, labelSelector, fieldSelector } = action;
    return this.client.list(resource, { namespace, labelSelector, fieldSelector, signal });
  }

  handleWatchAction(action: DryRunAction, { signal }: Abortable = {}): AsyncIterable<WatchEvent<KubeObject>> {
    const { resource, namespace, labelSelector, fieldSelector, resourceVersion } = action;
    return this.client.watch(resource, { namespace, labelSelector, fieldSelector, resourceVersion, signal });
  }

  async handlePath(path: string, { signal }: Abortable = {}): Promise<string> {
    return (await this.client.request({ method: 'GET', path, signal })).text;
  }
}
