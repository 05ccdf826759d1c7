import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Abortable, createClient, type KubeClient, type KubeObject } from '@keelson/core';
import { createScope } from '@keelson/core/toolkit';
import { type Access, createAccess, type Endpoint } from '../access/access.ts';
import { Authority } from '../access/certificates.ts';
import type { Binaries } from '../binaries/find-binaries.ts';
import { installCrds } from '../manifests.ts';
import { waitUntil } from '../wait-until.ts';
import {
  apiServerFlags,
  controllerManagerFlags,
  etcdFlags,
  type Layout,
  schedulerFlags,
} from './default-flags.ts';
import { type ComponentArgs, type Flags, toArguments } from './flags.ts';
import { getFreePort } from './free-port.ts';
import type { Program, Sandbox } from './sandbox.ts';

export interface RestartOptions extends Abortable {
  /** Runs while nothing listens. The server comes back even if this throws. */
  whileDown?: (() => unknown) | undefined;
}

export interface Settings {
  readonly args: ComponentArgs;
  readonly nodeLifecycle: boolean;
  readonly crds: readonly KubeObject[];
}

export interface ControlPlane {
  readonly authority: Authority;
  readonly endpoint: Endpoint;
  readonly admin: Access;
  restartApiServer(options: RestartOptions): Promise<void>;
}

// The server creates these shortly after it reports ready.
const BOOTSTRAP_PATHS = [
  '/readyz',
  '/api/v1/namespaces/default',
  '/api/v1/namespaces/kube-system',
  '/api/v1/namespaces/default/services/kubernetes',
];

/** Starts a component for each of the binaries, and resolves once all of them serve. */
export async function startControlPlane(
  sandbox: Sandbox,
  binaries: Binaries,
  { args, nodeLifecycle, crds }: Settings,
  signal: AbortSignal | undefined,
): Promise<ControlPlane> {
  const authority = new Authority();
  const token = randomBytes(24).toString('hex');
  const layout = await prepare(sandbox.folder, authority, token);
  const serverFlags = apiServerFlags(layout, args);
  const endpoint = { url: urlOf(serverFlags), ca: authority.cert };
  const etcd = sandbox.start(binaries.etcd, toArguments(etcdFlags(layout, args)));
  let apiServer = sandbox.start(binaries.apiServer, toArguments(serverFlags));
  const admin = await createAccess(sandbox.folder, endpoint, { token });

  async function waitForApiServer({ signal }: Abortable): Promise<void> {
    // A separate client, because the user may have closed the admin client.
    const probe = createClient(admin.kubeConfig);
    await waitForPaths('kube-apiserver', probe, BOOTSTRAP_PATHS, [etcd, apiServer], signal).finally(() =>
      probe.close(),
    );
  }

  async function startClientComponent(name: string, path: string, flags: Flags): Promise<Program> {
    const program = sandbox.start(path, toArguments(flags));
    if (Number(flags['secure-port']) === 0) return program;
    // No credentials go there, and the user may have given it any certificate.
    const probe = createClient({
      getCurrentCluster: () => ({ server: urlOf(flags) }),
      applyToHTTPSOptions: async (options) => void (options.rejectUnauthorized = false),
    });
    await waitForPaths(name, probe, ['/healthz'], [program], signal).finally(() => probe.close());
    return program;
  }

  async function startControllerManager(path: string): Promise<void> {
    const name = 'kube-controller-manager';
    const flags = controllerManagerFlags(layout, args, admin.kubeconfigPath, nodeLifecycle);
    const program = await startClientComponent(name, path, flags);
    if (args.controllerManager?.['controllers'] !== undefined) return;
    // It reports healthy before its controllers run. They create this ServiceAccount first.
    const account = '/api/v1/namespaces/default/serviceaccounts/default';
    await waitForPaths(name, admin.client, [account], [program], signal);
  }

  await waitForApiServer({ signal });
  // A running garbage collector takes up to 30 s to discover a new CRD, so install them first.
  await installCrds(admin.client, crds, { signal });
  await Promise.all([
    binaries.controllerManager && startControllerManager(binaries.controllerManager),
    binaries.scheduler &&
      startClientComponent(
        'kube-scheduler',
        binaries.scheduler,
        schedulerFlags(layout, args, admin.kubeconfigPath),
      ),
  ]);

  let isRestarting = false;
  async function restartApiServer({ whileDown, signal }: RestartOptions): Promise<void> {
    signal?.throwIfAborted();
    if (isRestarting) throw new Error('The API server is already restarting. Await that call first.');
    isRestarting = true;
    await apiServer.kill();
    try {
      await whileDown?.();
    } finally {
      apiServer = sandbox.start(binaries.apiServer, toArguments(serverFlags));
      await waitForApiServer({ signal }).finally(() => (isRestarting = false));
    }
  }

  return { authority, endpoint, admin, restartApiServer };
}

function urlOf(flags: Flags): string {
  return `https://127.0.0.1:${String(flags['secure-port'])}`;
}

async function prepare(folder: string, authority: Authority, token: string): Promise<Layout> {
  const write = async (name: string, text: string | Buffer): Promise<string> => {
    await writeFile(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  const { cert, key } = authority.issueServer();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return {
    folder,
    ports: {
      etcd: await getFreePort(),
      etcdPeer: await getFreePort(),
      apiServer: await getFreePort(),
      controllerManager: await getFreePort(),
      scheduler: await getFreePort(),
    },
    files: {
      ca: await write('ca.crt', authority.cert),
      cert: await write('server.crt', cert),
      key: await write('server.key', key),
      tokens: await write('tokens.csv', `${token},admin,admin,system:masters\n`),
      serviceAccountKey: await write(
        'service-account.key',
        privateKey.export({ type: 'sec1', format: 'pem' }),
      ),
    },
  };
}

/** Waits until each path answers 200, and fails at once if one of the programs exits. */
async function waitForPaths(
  name: string,
  client: KubeClient,
  paths: readonly string[],
  programs: readonly Program[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const scope = createScope({ signal });
  for (const { ended } of programs) void ended.then((error) => scope.close(error));
  try {
    await waitUntil(`${name} to be ready`, scope, async (deadline) => {
      for (const path of paths)
        await client.request({ method: 'GET', path, maxRetries: 0, signal: deadline });
      return true;
    });
  } finally {
    scope.close();
  }
}
