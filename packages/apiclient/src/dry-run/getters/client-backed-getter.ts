import {
  type Abortable,
  connect,
  type KubeClient,
  type KubeObject,
  type ListResult,
  type WatchEvent,
} from '@keelson/core';
import { quote } from '@keelson/core/toolkit';
import { checkFlag } from '../../check-flag.ts';
import type { DryRunAction } from '../action.ts';
import type { DryRunGetter } from './getter.ts';
import { sendAsDryRun } from './send-as-dry-run.ts';

/** Options of a `ClientBackedDryRunGetter`. */
export interface ClientBackedDryRunGetterOptions {
  /**
   * Sends each write to the server with `dryRun=All`, so that defaults, validation and admission are real. Nothing is
   * stored, but it needs the rights to write. Default true. With false, each write is `unverified`.
   */
  serverDryRun?: boolean | undefined;
}

/** Reads a real cluster for a dry run. With `serverDryRun: false`, it sends nothing but GET requests. */
export class ClientBackedDryRunGetter implements DryRunGetter {
  /** The real client. What you write through it is really written. */
  readonly client: KubeClient;

  constructor(client: KubeClient, { serverDryRun = true }: ClientBackedDryRunGetterOptions = {}) {
    if (typeof client?.get !== 'function') {
      throw new TypeError('ClientBackedDryRunGetter needs a client: pass await connect({ path: file }).');
    }
    checkFlag('serverDryRun', serverDryRun);
    this.client = client;
    if (serverDryRun) {
      (this as DryRunGetter).handleWriteAction = (action, options) => sendAsDryRun(client, action, options);
    }
  }

  /** A getter for the current context of a kubeconfig file. */
  static async fromKubeconfig(
    file: string,
    options?: ClientBackedDryRunGetterOptions,
  ): Promise<ClientBackedDryRunGetter> {
    // Without a path, connect would fall back to the default cluster.
    if (!file) throw new TypeError(`file must be the path of a kubeconfig, but is ${quote(file)}.`);
    return new ClientBackedDryRunGetter(await connect({ path: file }), options);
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
