import { join } from 'node:path';
import type { Component, ComponentArgs, Flags } from './flags.ts';

/** Where one control plane listens, and the files that its components read. */
export interface Layout {
  readonly folder: string;
  readonly ports: Readonly<Record<Component | 'etcdPeer', number>>;
  readonly files: Readonly<Record<'ca' | 'cert' | 'key' | 'tokens' | 'serviceAccountKey', string>>;
}

const LOOPBACK = '127.0.0.1';
// Without kubelets and controllers, these two would refuse every pod and taint every node.
const UNHELPFUL_PLUGINS = ['ServiceAccount', 'TaintNodesByCondition'];

export function etcdFlags({ folder, ports }: Layout, { etcd }: ComponentArgs): Flags {
  const clientUrl = `http://${LOOPBACK}:${ports.etcd}`;
  const peerUrl = `http://${LOOPBACK}:${ports.etcdPeer}`;
  return {
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': clientUrl,
    'advertise-client-urls': clientUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
    'unsafe-no-fsync': true,
    // Even a single member waits for an election timeout before it serves.
    'heartbeat-interval': 20,
    'election-timeout': 100,
    ...etcd,
  };
}

export function apiServerFlags(layout: Layout, { apiServer, etcd }: ComponentArgs): Flags {
  const { files } = layout;
  const enabled = String(apiServer?.['enable-admission-plugins']).split(',');
  return {
    ...servingFlags(layout, 'apiServer'),
    'advertise-address': LOOPBACK,
    'endpoint-reconciler-type': 'none',
    'etcd-servers': etcdFlags(layout, { etcd })['listen-client-urls'],
    'client-ca-file': files.ca,
    'token-auth-file': files.tokens,
    'authorization-mode': 'RBAC',
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': files.serviceAccountKey,
    'service-account-signing-key-file': files.serviceAccountKey,
    'service-cluster-ip-range': '10.96.0.0/16',
    'allow-privileged': true,
    'disable-admission-plugins': UNHELPFUL_PLUGINS.filter((plugin) => !enabled.includes(plugin)),
    ...apiServer,
  };
}

// Simulated nodes send no heartbeats, so the controller must never miss them.
const NODE_LIFECYCLE_FLAGS: Flags = {
  controllers: '*',
  'node-monitor-grace-period': '8760h',
  'node-startup-grace-period': '8760h',
  'node-monitor-period': '250ms',
  'node-eviction-rate': 100,
};

export function controllerManagerFlags(
  layout: Layout,
  args: ComponentArgs,
  kubeconfig: string,
  nodeLifecycle: boolean,
): Flags {
  return {
    ...clientFlags(kubeconfig),
    ...servingFlags(layout, 'controllerManager'),
    // It would mark every node without a kubelet unreachable, and overwrite the conditions that tests set.
    controllers: '*,-node-lifecycle-controller',
    ...(nodeLifecycle && NODE_LIFECYCLE_FLAGS),
    'root-ca-file': layout.files.ca,
    'service-account-private-key-file': layout.files.serviceAccountKey,
    // It creates this folder, by default under /usr.
    'flex-volume-plugin-dir': join(layout.folder, 'volume-plugins'),
    ...args.controllerManager,
  };
}

export function schedulerFlags(layout: Layout, args: ComponentArgs, kubeconfig: string): Flags {
  return { ...clientFlags(kubeconfig), ...servingFlags(layout, 'scheduler'), ...args.scheduler };
}

function servingFlags({ ports, files }: Layout, component: Component): Flags {
  return {
    'bind-address': LOOPBACK,
    'secure-port': ports[component],
    'tls-cert-file': files.cert,
    'tls-private-key-file': files.key,
  };
}

function clientFlags(kubeconfig: string): Flags {
  return { kubeconfig, 'leader-elect': false, 'kube-api-qps': 2000, 'kube-api-burst': 4000 };
}
