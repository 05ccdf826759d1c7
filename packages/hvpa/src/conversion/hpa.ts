import type {
  V1ListMeta,
  V2CrossVersionObjectReference,
  V2HorizontalPodAutoscaler,
} from '@kubernetes/client-node';
import { cloneObject, HorizontalPodAutoscalers, type KubeObject, type Resource } from '@keelson/core';
import { HorizontalPodAutoscalersV2beta1, type V2beta1HorizontalPodAutoscaler } from '../api/hpa-v2beta1.ts';
import { readBehavior, writeBehavior } from './behavior.ts';
import {
  convertMetricSpecV2beta1ToV2,
  convertMetricSpecV2ToV2beta1,
  convertMetricStatusV2beta1ToV2,
  convertMetricStatusV2ToV2beta1,
} from './metrics.ts';

/** A list as the server sends it, or as `client.list` returns it. */
export interface HpaList<T> {
  apiVersion?: string;
  kind?: string;
  metadata?: V1ListMeta;
  resourceVersion?: string;
  items: T[];
}

const PREFIX = 'autoscaling.alpha.kubernetes.io/';
const BEHAVIOR = `${PREFIX}behavior`;
// Older API versions carry the fields that they lack in these.
const STAND_INS = new Set(
  ['metrics', 'current-metrics', 'conditions', 'behavior'].map((name) => PREFIX + name),
);

/** A v2 copy of an HPA, neither defaulted nor validated. The `behavior` annotation becomes `spec.behavior`. */
export function convertHpaV2beta1ToV2(hpa: V2beta1HorizontalPodAutoscaler): V2HorizontalPodAutoscaler {
  const { spec, status, ...head } = cloneObject(hpa);
  const { currentMetrics, currentReplicas, ...otherStatus } = status ?? {};
  const behavior = readBehavior(head.metadata?.annotations?.[BEHAVIOR]);
  const converted = convertHead(head, HorizontalPodAutoscalers, {}) as V2HorizontalPodAutoscaler;
  if (spec) {
    const { metrics, ...otherSpec } = spec;
    converted.spec = {
      ...otherSpec,
      ...(metrics && { metrics: metrics.map(convertMetricSpecV2beta1ToV2) }),
      ...(behavior && { behavior }),
    };
  }
  converted.status = {
    desiredReplicas: 0,
    ...otherStatus,
    ...(currentReplicas ? { currentReplicas } : {}),
    ...(currentMetrics && { currentMetrics: currentMetrics.map(convertMetricStatusV2beta1ToV2) }),
  };
  return converted;
}

/** A v2beta1 copy of an HPA. `spec.behavior` becomes an annotation; other values without a counterpart are lost. */
export function convertHpaV2ToV2beta1(hpa: V2HorizontalPodAutoscaler): V2beta1HorizontalPodAutoscaler {
  const { spec, status, ...head } = cloneObject(hpa);
  const { currentMetrics, ...otherStatus } = status ?? {};
  const standIns = spec?.behavior ? { [BEHAVIOR]: writeBehavior(spec.behavior) } : {};
  const converted: V2beta1HorizontalPodAutoscaler = convertHead(
    head,
    HorizontalPodAutoscalersV2beta1,
    standIns,
  );
  if (spec) {
    const { metrics, behavior: _, ...otherSpec } = spec;
    converted.spec = { ...otherSpec, ...(metrics && { metrics: metrics.map(convertMetricSpecV2ToV2beta1) }) };
  }
  converted.status = {
    currentReplicas: 0,
    desiredReplicas: 0,
    ...otherStatus,
    ...(currentMetrics && { currentMetrics: currentMetrics.map(convertMetricStatusV2ToV2beta1) }),
  };
  return converted;
}

/** {@link convertHpaV2beta1ToV2} for each item. The list's own metadata is kept. */
export function convertHpaListV2beta1ToV2(
  list: HpaList<V2beta1HorizontalPodAutoscaler>,
): HpaList<V2HorizontalPodAutoscaler> {
  return convertList(list, HorizontalPodAutoscalers, convertHpaV2beta1ToV2);
}

/** {@link convertHpaV2ToV2beta1} for each item. The list's own metadata is kept. */
export function convertHpaListV2ToV2beta1(
  list: HpaList<V2HorizontalPodAutoscaler>,
): HpaList<V2beta1HorizontalPodAutoscaler> {
  return convertList(list, HorizontalPodAutoscalersV2beta1, convertHpaV2ToV2beta1);
}

/** A copy of the reference, which has the same shape in both versions. */
export function convertTargetRefV2beta1ToV2(
  ref: V2CrossVersionObjectReference,
): V2CrossVersionObjectReference {
  return { ...ref };
}

function convertList<From, To>(
  { items, ...head }: HpaList<From>,
  { apiVersion }: Resource,
  convert: (item: From) => To,
): HpaList<To> {
  return { ...cloneObject(head), ...(head.apiVersion && { apiVersion }), items: (items ?? []).map(convert) };
}

function convertHead(
  head: KubeObject,
  { apiVersion }: Resource,
  standIns: Record<string, string>,
): KubeObject {
  const { annotations, ...metadata } = head.metadata ?? {};
  const kept = Object.entries(annotations ?? {}).filter(([key]) => !STAND_INS.has(key));
  const entries = [...kept, ...Object.entries(standIns)];
  return {
    ...(head.apiVersion && { apiVersion }),
    ...(head.kind && { kind: head.kind }),
    metadata: { ...metadata, ...(entries.length > 0 && { annotations: Object.fromEntries(entries) }) },
  };
}
