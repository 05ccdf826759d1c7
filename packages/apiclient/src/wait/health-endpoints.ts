import { net, quote } from '@keelson/core/toolkit';

/** A component's flags: a map as in kubeadm's v1beta3, or a list as in v1beta4, where the last one wins. */
export interface ControlPlaneComponent {
  extraArgs?:
    | Readonly<Record<string, string>>
    | readonly { name: string; value: string }[]
    | null
    | undefined;
}

/** The part of kubeadm's `ClusterConfiguration` that says where the components listen. */
export interface ClusterConfiguration {
  apiServer?: ControlPlaneComponent | undefined;
  controllerManager?: ControlPlaneComponent | undefined;
  scheduler?: ControlPlaneComponent | undefined;
}

/** Where the kubelet serves `/healthz`. */
export interface KubeletEndpoint {
  /** An IP address or a host name. Default `127.0.0.1`. */
  address?: string | undefined;
  /** Default 10248. As for the kubelet itself, 0 means that there is none, and the wait ends at once. */
  port?: number | undefined;
}

export const COMPONENTS = [
  { name: 'kube-apiserver', field: 'apiServer', defaultPort: 6443 },
  { name: 'kube-controller-manager', field: 'controllerManager', defaultPort: 10_257 },
  { name: 'kube-scheduler', field: 'scheduler', defaultPort: 10_259 },
] as const;

export function controlPlaneEndpoints(config: ClusterConfiguration): { name: string; origin: string }[] {
  return COMPONENTS.map(({ name, field, defaultPort }) => {
    const port = securePortOf(config[field] ?? {}) ?? defaultPort;
    return { name, origin: `https://127.0.0.1:${checkPort(`The secure-port of ${field}`, port)}` };
  });
}

/** `undefined` if the endpoint is turned off. */
export function kubeletOrigin({ address = '127.0.0.1', port = 10_248 }: KubeletEndpoint): string | undefined {
  if (port === 0) return undefined;
  if (typeof address !== 'string' || !(net().isIP(address) || /^[a-z\d][a-z\d.-]*$/i.test(address))) {
    throw new TypeError(`address must be an IP address or a host name, but is ${quote(address)}.`);
  }
  return `http://${net().isIP(address) === 6 ? `[${address}]` : address}:${checkPort('port', port)}`;
}

function securePortOf({ extraArgs }: ControlPlaneComponent): string | undefined {
  if (!Array.isArray(extraArgs)) return (extraArgs as Record<string, string> | undefined)?.['secure-port'];
  return extraArgs.findLast(({ name }) => name === 'secure-port')?.value;
}

function checkPort(name: string, port: string | number): number {
  if (!/^[1-9]\d*$/.test(String(port)) || Number(port) > 65_535) {
    throw new RangeError(`${name} must be an integer from 1 to 65535, but is ${quote(port)}.`);
  }
  return Number(port);
}
