import { findCondition, type KubeClient, Pods, type Writer } from '@keelson/core';
import { checkDuration, messageOf, notify, printable, quote, withDeadline } from '@keelson/core/toolkit';
import type { V1Pod } from '@kubernetes/client-node';
import { WaitTimeoutError } from '../wait-timeout-error.ts';
import { isDeleted } from './checks.ts';
import { describeState } from './describe-state.ts';
import {
  type ClusterConfiguration,
  COMPONENTS,
  controlPlaneEndpoints,
  type KubeletEndpoint,
  kubeletOrigin,
} from './health-endpoints.ts';
import { waitUntilHealthy, waitUntilHealthyAt } from './health.ts';
import { waitFor } from './wait-for.ts';
import type { Waiter } from './waiter.ts';
import { DEFAULT_WAIT_TIMEOUT_MS, type WaitOptions, watchUntil } from './watch-until.ts';

/** Options of a `KubeWaiter`. */
export interface KubeWaiterOptions {
  /** The deadline of each wait. Default 300,000. */
  timeoutMs?: number | undefined;
  /** Gets a line when a wait is over, and when the number of pods changes. */
  writer?: Writer | undefined;
}

/** The part of a client that a `KubeWaiter` uses. */
export type WaiterClient = Pick<KubeClient, 'list' | 'watch' | 'request'>;

const NAMESPACE = 'kube-system';
const PODS_TO_NAME = 3;

/** A `Waiter` on a client. It watches objects, and polls only health endpoints. */
export class KubeWaiter implements Waiter {
  readonly #client: WaiterClient;
  readonly #writer: Writer | undefined;
  #timeoutMs = DEFAULT_WAIT_TIMEOUT_MS;

  constructor(client: WaiterClient, { timeoutMs, writer }: KubeWaiterOptions = {}) {
    this.#client = client;
    this.#writer = writer;
    if (timeoutMs !== undefined) this.setTimeout(timeoutMs);
  }

  setTimeout(timeoutMs: number): void {
    checkDuration('timeoutMs', timeoutMs);
    this.#timeoutMs = timeoutMs;
  }

  async waitForApi(options?: WaitOptions): Promise<void> {
    await waitUntilHealthy(this.#client, 'the API server', this.#deadline(options));
    this.#say('The API server is healthy');
  }

  async waitForControlPlaneComponents(
    config: ClusterConfiguration = {},
    options?: WaitOptions,
  ): Promise<void> {
    const results = await Promise.allSettled(
      controlPlaneEndpoints(config).map(async ({ name, origin }) => {
        await waitUntilHealthyAt(origin, name, this.#deadline(options));
        this.#say(`${name} is healthy`);
      }),
    );
    const errors = results.flatMap((result): unknown[] =>
      result.status === 'rejected' ? [result.reason] : [],
    );
    if (errors.length === 0) return;
    for (const error of errors) if (!(error instanceof WaitTimeoutError)) throw error;
    throw new WaitTimeoutError(errors.map(messageOf).join('\n'), { cause: new AggregateError(errors) });
  }

  async waitForKubelet(options: KubeletEndpoint & WaitOptions = {}): Promise<void> {
    const origin = kubeletOrigin(options);
    if (origin) await waitUntilHealthyAt(origin, 'the kubelet', this.#deadline(options));
    this.#say(origin ? 'The kubelet is healthy' : 'The kubelet is not checked, as its health port is 0');
  }

  async waitForPodsWithLabel(labelSelector: string, options?: WaitOptions): Promise<void> {
    if (!labelSelector) {
      throw new TypeError(
        `labelSelector must be a selector such as "k8s-app=kube-dns", but is ${quote(labelSelector)}.`,
      );
    }
    const subject = `pods with the label ${quote(labelSelector)} in ${NAMESPACE}`;
    let count: number | undefined;
    await watchUntil<V1Pod, V1Pod[]>(
      this.#client,
      Pods,
      {
        subject,
        selection: { namespace: NAMESPACE, labelSelector },
        stateOf: (pods) => [...pods],
        isReached: (pods) => {
          if (pods.length !== count) this.#say(`Found ${pods.length} ${subject}`);
          count = pods.length;
          return count > 0 && pods.every(isServing);
        },
        describe: describePods,
      },
      this.#deadline(options),
    );
    this.#say(`All ${subject} are ready`);
  }

  async waitForPodToDisappear(podName: string, options?: WaitOptions): Promise<void> {
    await waitFor(
      this.#client,
      Pods,
      { namespace: NAMESPACE, name: podName },
      isDeleted,
      this.#deadline(options),
    );
    this.#say(`Pod ${podName} is gone`);
  }

  waitForStaticPodSingleHash(nodeName: string, component: string, options?: WaitOptions): Promise<string> {
    return this.#waitForHashOtherThan('', nodeName, component, options);
  }

  async waitForStaticPodControlPlaneHashes(
    nodeName: string,
    options: WaitOptions = {},
  ): Promise<Record<string, string>> {
    // The first failure ends the other two waits.
    return withDeadline({ signal: options.signal }, async (signal) => {
      const waits = COMPONENTS.map(async ({ name }) => {
        const hash = await this.waitForStaticPodSingleHash(nodeName, name, {
          ...options,
          signal,
        });
        return [name, hash] as const;
      });
      return Object.fromEntries(await Promise.all(waits));
    });
  }

  async waitForStaticPodHashChange(
    nodeName: string,
    component: string,
    previousHash: string,
    options?: WaitOptions,
  ): Promise<void> {
    if (typeof previousHash !== 'string') {
      throw new TypeError(`previousHash must be the hash that you saw, but is ${quote(previousHash)}.`);
    }
    await this.#waitForHashOtherThan(previousHash, nodeName, component, options);
  }

  async #waitForHashOtherThan(
    stale: string,
    nodeName: string,
    component: string,
    options: WaitOptions | undefined,
  ): Promise<string> {
    if (!nodeName || !component)
      throw new TypeError('Pass a nodeName and a component such as "kube-apiserver".');
    const name = `${component}-${nodeName}`;
    const hash = await watchUntil<V1Pod, string>(
      this.#client,
      Pods,
      {
        subject: `a new hash on static pod ${quote(name)}`,
        selection: { namespace: NAMESPACE, fieldSelector: { 'metadata.name': name } },
        stateOf: ([pod]) => pod?.metadata?.annotations?.['kubernetes.io/config.hash'] ?? '',
        isReached: (current) => current !== '' && current !== stale,
        describe: (current) =>
          current ? `the hash is still ${quote(current)}` : 'there is no mirror pod with a hash',
      },
      this.#deadline(options),
    );
    this.#say(`Static pod ${name} has the hash ${hash}`);
    return hash;
  }

  #deadline({ timeoutMs = this.#timeoutMs, signal }: WaitOptions = {}): {
    timeoutMs: number;
    signal: AbortSignal | undefined;
  } {
    return { timeoutMs, signal };
  }

  #say(line: string): void {
    notify(() => this.#writer?.write(`[apiclient] ${printable(line)}\n`));
  }
}

function isServing(pod: V1Pod): boolean {
  return pod.status?.phase === 'Running' && findCondition(pod, 'Ready')?.status === 'True';
}

function describePods(pods: V1Pod[]): string {
  if (pods.length === 0) return 'no pod matches';
  const unready = pods.filter((pod) => !isServing(pod));
  const named = unready.slice(0, PODS_TO_NAME).map((pod) => `${pod.metadata?.name}: ${describeState(pod)}`);
  return `${unready.length} of ${pods.length} are not ready; ${named.join('; ')}`;
}
