import type { V2HorizontalPodAutoscaler } from '@kubernetes/client-node';
import {
  type Abortable,
  type Backoff,
  HorizontalPodAutoscalers,
  isConflict,
  type KubeClient,
  type KubeObject,
  type ObjectKey,
  type Resource,
} from '@keelson/core';
import { type Decide, guardedWrite, runMutator } from '@keelson/core/toolkit';
import { HorizontalPodAutoscalersV2beta1, type V2beta1HorizontalPodAutoscaler } from '../api/hpa-v2beta1.ts';
import { type VerticalPodAutoscaler, VerticalPodAutoscalers } from '../api/vpa.ts';

/** The options of the three `update...WithRetries` functions. */
export interface UpdateOptions extends Abortable {
  /** Default: 4 attempts, with delays of 10, 50 and 250 ms plus up to 10 % jitter. */
  backoff?: Backoff | undefined;
}

type Client = Pick<KubeClient, 'get' | 'update'>;

const BACKOFF: Backoff = { attempts: 4, initialMs: 10, factor: 5, jitter: 0.1 };

/**
 * Reads an `autoscaling/v2` HPA live, lets `mutate` edit a copy in place, and writes it if it changed. Only a
 * conflict is retried. Resolves to the stored object; rejects with any other error, a 404 included.
 *
 * @example
 * await updateHpaV2WithRetries(client, { namespace: 'shop', name: 'web' }, (hpa) => {
 *   if (hpa.spec) hpa.spec.maxReplicas = 10;
 * });
 */
export function updateHpaV2WithRetries(
  client: Client,
  key: ObjectKey,
  mutate: (hpa: V2HorizontalPodAutoscaler) => unknown,
  options?: UpdateOptions,
): Promise<V2HorizontalPodAutoscaler> {
  return updateWithRetries(client, HorizontalPodAutoscalers, key, mutate, options);
}

/** {@link updateHpaV2WithRetries} through `autoscaling/v2beta1`, which Kubernetes serves up to 1.24. */
export function updateHpaWithRetries(
  client: Client,
  key: ObjectKey,
  mutate: (hpa: V2beta1HorizontalPodAutoscaler) => unknown,
  options?: UpdateOptions,
): Promise<V2beta1HorizontalPodAutoscaler> {
  return updateWithRetries(client, HorizontalPodAutoscalersV2beta1, key, mutate, options);
}

/** {@link updateHpaV2WithRetries} for a VPA. */
export function updateVpaWithRetries(
  client: Client,
  key: ObjectKey,
  mutate: (vpa: VerticalPodAutoscaler) => unknown,
  options?: UpdateOptions,
): Promise<VerticalPodAutoscaler> {
  return updateWithRetries(client, VerticalPodAutoscalers, key, mutate, options);
}

export async function updateWithRetries<T extends KubeObject>(
  client: Client,
  resource: Resource<T>,
  key: ObjectKey,
  mutate: (object: T) => unknown,
  { signal, backoff = BACKOFF }: UpdateOptions = {},
): Promise<T> {
  const decide: Decide<T> = async (stored) => {
    const edited = await runMutator(resource, stored, mutate, signal);
    return edited && (() => client.update(resource, edited, { signal }));
  };
  // Only conflicts are retried here, so the client keeps its own retries of a read.
  const reader = { get: () => client.get(resource, key, { signal }) } as Pick<KubeClient, 'get'>;
  return (await guardedWrite(reader, resource, key, decide, { signal, backoff, shouldRetry: isConflict }))
    .object;
}
