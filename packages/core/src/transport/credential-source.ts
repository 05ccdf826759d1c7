import type { RequestOptions } from 'node:https';
import { ContextConfig } from '../kubeconfig/context-config.ts';
import type { ClusterEntry, UserEntry } from '../kubeconfig/entries.ts';
import { type ExecCredential, runExecPlugin } from './exec-plugin.ts';
import type { KubeConfigLike } from './kube-config-like.ts';

/** What client-node's own class has beyond `KubeConfigLike`. Its version 1 lacks the plugin policy. */
interface StockKubeConfig extends KubeConfigLike {
  getCurrentUser?(): UserEntry | null;
  setExecCredentialPluginPolicy?(policy: unknown): void;
  readonly authenticators?: unknown;
  readonly execAuth?: { readonly policy?: unknown };
}

/**
 * Asks a KubeConfig for the current credentials, but runs its exec plugin itself: client-node passes the plugin no
 * `KUBERNETES_EXEC_INFO`, and keeps a token that the server has refused.
 */
export class CredentialSource {
  readonly #kubeConfig: StockKubeConfig;
  #fromPlugin: { config: string; credential: ExecCredential } | undefined;

  constructor(kubeConfig: KubeConfigLike) {
    this.#kubeConfig = kubeConfig;
  }

  async read(signal: AbortSignal): Promise<{ options: RequestOptions; expiresAtMs: number }> {
    const options: RequestOptions = {};
    const user = this.#mayRunPlugin() ? this.#kubeConfig.getCurrentUser?.() : undefined;
    if (!user?.exec) {
      await this.#kubeConfig.applyToHTTPSOptions(options);
      return { options, expiresAtMs: Infinity };
    }
    // The view has its own agent cache, so that the KubeConfig keeps no agent that lacks the plugin's certificate.
    const view: KubeConfigLike = Object.assign(Object.create(this.#kubeConfig) as KubeConfigLike, {
      getCurrentUser: () => ({ ...user, exec: null }),
      agentCache: new Map(),
    });
    const cluster = view.getCurrentCluster() as ClusterEntry;
    await view.applyToHTTPSOptions(options);
    // As in kubectl, a token in the kubeconfig wins.
    if (user.token) return { options, expiresAtMs: Infinity };

    const config = JSON.stringify([user.name, user.exec]);
    if (this.#fromPlugin?.config !== config || this.#fromPlugin.credential.expiresAtMs <= Date.now()) {
      const credential = await runExecPlugin(user.exec, {
        cluster,
        strict: user.definedIn !== undefined,
        signal,
      });
      this.#fromPlugin = { config, credential };
    }
    const { token, certificate, expiresAtMs } = this.#fromPlugin.credential;
    if (token) options.headers = Object.assign(options.headers ?? {}, { Authorization: `Bearer ${token}` });
    return { options: { ...options, ...certificate }, expiresAtMs };
  }

  /** Makes the next `read` run the plugin again. */
  forget(): void {
    this.#fromPlugin = undefined;
    // Setting the policy empties client-node's cache, which counts where it runs the plugin.
    const { execAuth } = this.#kubeConfig;
    if (execAuth && 'policy' in execAuth) this.#kubeConfig.setExecCredentialPluginPolicy?.(execAuth.policy);
  }

  /** A subclass, or a policy that restricts plugins, has rules that we must not go around. */
  #mayRunPlugin(): boolean {
    if (this.#kubeConfig instanceof ContextConfig) return true;
    const kubeConfig = this.#kubeConfig;
    return (
      Array.isArray(kubeConfig.authenticators) &&
      Object.getPrototypeOf(Object.getPrototypeOf(kubeConfig)) === Object.prototype &&
      !kubeConfig.execAuth?.policy
    );
  }
}
