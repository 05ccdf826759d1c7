import { hostname } from 'node:os';
import { fs } from '@keelson/core/toolkit';
import type { V1Pod } from '@kubernetes/client-node';
import { makePodDeleteStatusOkay, makePodDeleteStatusSkip, type PodFilter } from './status.ts';

const NAMESPACE_FILE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

/** Skips the pod that runs the drain. Unless it is named, that is the pod which has this process's hostname. */
export function selfFilter(self: { namespace: string; name: string } | undefined): PodFilter {
  const isSelf = self
    ? ({ metadata }: V1Pod): boolean => metadata?.namespace === self.namespace && metadata.name === self.name
    : findSelf();
  return (pod) => (isSelf(pod) ? makePodDeleteStatusSkip('it runs this drain') : makePodDeleteStatusOkay());
}

function findSelf(): (pod: V1Pod) => boolean {
  const { KUBERNETES_SERVICE_HOST, POD_NAME, POD_NAMESPACE, HOSTNAME = hostname() } = process.env;
  if (!KUBERNETES_SERVICE_HOST) return () => false;
  const namespace = POD_NAMESPACE || readNamespace();
  return (pod) =>
    (!namespace || pod.metadata?.namespace === namespace) &&
    (POD_NAME
      ? pod.metadata?.name === POD_NAME
      : hostnameOf(pod) === HOSTNAME || pod.metadata?.name === HOSTNAME);
}

/** As the kubelet sets it. A pod on the host's network has the node's hostname, which identifies no pod. */
function hostnameOf({ metadata, spec }: V1Pod): string | undefined {
  if (spec?.hostNetwork) return undefined;
  return (spec?.hostname || metadata?.name)?.slice(0, 63).replace(/[-.]+$/, '');
}

function readNamespace(): string | undefined {
  try {
    return fs().readFileSync(NAMESPACE_FILE, 'utf8').trim();
  } catch {
    return undefined;
  }
}
