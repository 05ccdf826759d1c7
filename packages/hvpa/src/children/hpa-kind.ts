import type { V2HorizontalPodAutoscaler, V2HorizontalPodAutoscalerSpec } from '@kubernetes/client-node';
import { HorizontalPodAutoscalers } from '@keelson/core';
import {
  HorizontalPodAutoscalersV2beta1,
  type V2beta1HorizontalPodAutoscaler,
  type V2beta1MetricSpec,
} from '../api/hpa-v2beta1.ts';
import type { HvpaSpec } from '../api/hvpa.ts';
import { convertHpaV2beta1ToV2, convertHpaV2ToV2beta1 } from '../conversion/hpa.ts';
import { convertMetricSpecV2beta1ToV2 } from '../conversion/metrics.ts';
import type { ChildKind } from './child-kind.ts';
import { outdatedDirections, syncModes } from './hpa-modes.ts';
import { hasSameMeaning } from './same-meaning.ts';

type V2beta1Spec = NonNullable<V2beta1HorizontalPodAutoscaler['spec']>;

/** What the server gives an HPA without metrics. */
const DEFAULT_METRIC: V2beta1MetricSpec = {
  type: 'Resource',
  resource: { name: 'cpu', targetAverageUtilization: 80 },
};

export const HPA_V2: ChildKind<V2HorizontalPodAutoscaler> = {
  resource: HorizontalPodAutoscalers,
  sectionOf: (spec) => spec.hpa,
  targetOf: (hpa) => hpa.spec?.scaleTargetRef,
  // Converting the whole object lets a template's `behavior` annotation become `spec.behavior`.
  build(spec, metadata) {
    const { status: _, ...hpa } = convertHpaV2beta1ToV2({ metadata, spec: dictatedBy(spec) });
    syncModes(hpa, spec);
    return hpa;
  },
  isInSync: (hpa, spec) => isDictatedBy(spec, hpa.spec) && outdatedDirections(hpa, spec).length === 0,
  sync(hpa, spec) {
    hpa.spec = { ...hpa.spec, ...toV2(dictatedBy(spec)) };
    syncModes(hpa, spec);
  },
};

export const HPA_V2BETA1: ChildKind<V2beta1HorizontalPodAutoscaler> = {
  resource: HorizontalPodAutoscalersV2beta1,
  sectionOf: (spec) => spec.hpa,
  targetOf: (hpa) => hpa.spec?.scaleTargetRef,
  build(spec, metadata) {
    const hpa = { metadata };
    HPA_V2BETA1.sync(hpa, spec);
    return hpa;
  },
  isInSync: (hpa, spec) => hpa.spec !== undefined && HPA_V2.isInSync(convertHpaV2beta1ToV2(hpa), spec),
  sync(hpa, spec) {
    hpa.spec = { ...hpa.spec, ...dictatedBy(spec) };
    const v2 = convertHpaV2beta1ToV2(hpa);
    if (outdatedDirections(v2, spec).length === 0) return;
    syncModes(v2, spec);
    // In this version, `behavior` is an annotation.
    hpa.metadata = { ...hpa.metadata, annotations: { ...convertHpaV2ToV2beta1(v2).metadata?.annotations } };
  },
};

function dictatedBy({ hpa, targetRef }: HvpaSpec): V2beta1Spec {
  const { minReplicas = 1, maxReplicas = minReplicas, metrics = [] } = hpa.template.spec ?? {};
  return {
    scaleTargetRef: targetRef,
    minReplicas,
    maxReplicas,
    metrics: metrics.length > 0 ? metrics : [DEFAULT_METRIC],
  };
}

function toV2({ metrics = [], ...spec }: V2beta1Spec): V2HorizontalPodAutoscalerSpec {
  return { ...spec, metrics: metrics.map(convertMetricSpecV2beta1ToV2) };
}

function isDictatedBy(spec: HvpaSpec, actual: V2HorizontalPodAutoscalerSpec): boolean {
  const { scaleTargetRef, minReplicas, maxReplicas, metrics } = actual;
  return hasSameMeaning(
    { scaleTargetRef, minReplicas, maxReplicas, metrics },
    toV2(dictatedBy(spec)),
    (field, parent) => parent === 'target' && (field === 'value' || field === 'averageValue'),
  );
}
