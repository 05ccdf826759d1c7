import { type Abortable, type KubeObject, retry } from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import type { ManifestSource } from '@keelson/apiclient';
import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { type Access, createAccess } from './access/access.ts';
import { enrollUser, type UserOptions } from './access/users.ts';
import { type Binaries, findBinaries, type FindBinariesOptions } from './binaries/find-binaries.ts';
import { type RestartOptions, type Settings, startControlPlane } from './control-plane/control-plane.ts';
import { type ComponentArgs, normalizeArgs } from './control-plane/flags.ts';
import { Sandbox } from './control-plane/sandbox.ts';
import { applyAsAdmin, type ApplyOptions, installCrds, loadCrds } from './manifests.ts';
import { markPodsOfLostNodes } from './nodes/node-lifecycle.ts';

export interface TestEnvOptions extends FindBinariesOptions {
  /** Installed before the start resolves. See `installCrds`. */
  crds?: ManifestSource | readonly ManifestSource[] | undefined;
  args?: ComponentArgs | undefined;
  /**
   * Runs the node lifecycle controller, and so the controller manager. It taints nodes that are cordoned or not
   * Ready, and the pods of an `'unknown'` node become unready. Nodes never time out, although they send no heartbeats.
   * The environment then keeps this process alive until `stop()`.
   */
  nodeLifecycle?: boolean | undefined;
}

/** A running control plane. Its `client` and kubeconfig have cluster-admin permissions. */
export interface TestEnv extends Access {
  /** Such as `https://127.0.0.1:20443`. It stays the same across restarts. */
  readonly url: string;
  readonly binaries: Binaries;
  /** Holds a log per component, such as `kube-apiserver.log`. It is deleted on `stop()`. */
  readonly folder: string;

  /** Creates or updates the CRDs among the objects, and resolves once they are served. Other kinds are ignored. */
  installCrds(
    sources: ManifestSource | readonly ManifestSource[],
    options?: Abortable,
  ): Promise<V1CustomResourceDefinition[]>;

  /** Applies objects of any kind on the server side: CRDs and namespaces first, then the rest in order. */
  apply(sources: ManifestSource | readonly ManifestSource[], options?: ApplyOptions): Promise<KubeObject[]>;

  /** A restricted identity. Resolves once its `rules`, and all roles and bindings written before, are in effect. */
  createUser(options?: UserOptions): Promise<Access>;

  /** Kills the API server as a crash would, and resolves once a new one is ready on the same port and data. */
  restartApiServer(options?: RestartOptions): Promise<void>;

  /** Closes the clients, ends the processes and deletes their files. It may be called again. */
  stop(): Promise<void>;
}

/**
 * Starts etcd and kube-apiserver on free loopback ports, and on request the controller manager and scheduler.
 * If one fails to start, it rejects with the end of its log and leaves nothing behind. The processes
 * do not keep this one alive, and end with it even if it is killed.
 *
 * @example
 * const env = await startTestEnv({ crds: 'config/crds', controllerManager: true });
 * try {
 *   await env.client.create(ConfigMaps, { metadata: { namespace: 'default', name: 'settings' } });
 * } finally {
 *   await env.stop();
 * }
 */
export async function startTestEnv(options: TestEnvOptions = {}): Promise<TestEnv> {
  const { signal } = options;
  if (process.platform === 'win32')
    throw new Error('@keelson/testenv needs Linux or macOS. On Windows, use WSL.');
  const args = normalizeArgs(options.args ?? {});
  const { nodeLifecycle = false } = options;
  const crds = await loadCrds(options.crds ?? []);
  const binaries = await findBinaries({
    ...options,
    controllerManager: options.controllerManager || nodeLifecycle,
  });
  // Another process can take a port between our check and the component's start.
  return retry(() => start(binaries, { args, nodeLifecycle, crds }, signal), {
    signal,
    backoff: { attempts: 3 },
    shouldRetry: (error) => messageOf(error).includes('address already in use'),
  });
}

async function start(
  binaries: Binaries,
  settings: Settings,
  signal: AbortSignal | undefined,
): Promise<TestEnv> {
  const sandbox = new Sandbox();
  const issued: Access[] = [];
  const lifetime = new AbortController();
  const stop = (): Promise<void> => {
    lifetime.abort();
    for (const { client } of issued) client.close();
    return sandbox.close();
  };
  try {
    const plane = await startControlPlane(sandbox, binaries, settings, signal);
    const { client } = plane.admin;
    issued.push(plane.admin);
    // It ends only when the environment stops or the client closes.
    if (settings.nodeLifecycle) markPodsOfLostNodes(client, lifetime.signal).catch(() => {});
    return {
      ...plane.admin,
      url: plane.endpoint.url,
      binaries,
      folder: sandbox.folder,
      installCrds: (sources, options = {}) => installCrds(client, sources, options),
      apply: (sources, options = {}) => applyAsAdmin(client, sources, options),
      async createUser(options = {}) {
        const credentials = await enrollUser(client, plane.authority, options);
        const namespace = options.serviceAccount?.namespace ?? options.namespace;
        const user = await createAccess(sandbox.folder, plane.endpoint, credentials, namespace);
        issued.push(user);
        return user;
      },
      restartApiServer: (options = {}) => plane.restartApiServer(options),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
