import type { ClusterConfiguration, KubeletEndpoint } from './health-endpoints.ts';
import type { WaitOptions } from './watch-until.ts';

/** The waits of a cluster installer. Pods are those of `kube-system`. At its deadline, a wait rejects with a `WaitTimeoutError`. */
export interface Waiter {
  /** Waits until the API server's `/healthz` says `ok`. */
  waitForApi(options?: WaitOptions): Promise<void>;
  /** Probes `/healthz` of all three components on 127.0.0.1, without credentials. A timeout names each that failed. */
  waitForControlPlaneComponents(config?: ClusterConfiguration, options?: WaitOptions): Promise<void>;
  /** Waits until the kubelet's `/healthz` says `ok`. */
  waitForKubelet(options?: KubeletEndpoint & WaitOptions): Promise<void>;
  /** Waits until at least one pod matches the selector, and all that do are Running and Ready. */
  waitForPodsWithLabel(labelSelector: string, options?: WaitOptions): Promise<void>;
  /** Waits until no pod has this name. */
  waitForPodToDisappear(podName: string, options?: WaitOptions): Promise<void>;
  /** Waits for the mirror pod `<component>-<nodeName>`, and resolves to the hash of its manifest. */
  waitForStaticPodSingleHash(nodeName: string, component: string, options?: WaitOptions): Promise<string>;
  /** Resolves to the hashes of `kube-apiserver`, `kube-controller-manager` and `kube-scheduler`, by those names. */
  waitForStaticPodControlPlaneHashes(
    nodeName: string,
    options?: WaitOptions,
  ): Promise<Record<string, string>>;
  /** Waits until the mirror pod has another hash, which shows that the kubelet has taken up a new manifest. */
  waitForStaticPodHashChange(
    nodeName: string,
    component: string,
    previousHash: string,
    options?: WaitOptions,
  ): Promise<void>;
  /** Sets the deadline of the waits that start from now on. */
  setTimeout(timeoutMs: number): void;
}
