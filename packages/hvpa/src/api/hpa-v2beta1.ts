import type {
  V1LabelSelector,
  V2CrossVersionObjectReference,
  V2HorizontalPodAutoscalerSpec,
  V2HorizontalPodAutoscalerStatus,
} from '@kubernetes/client-node';
import { defineResource, type KubeObject, type Resource } from '@keelson/core';

/** An `autoscaling/v2beta1` HPA. Kubernetes removed that API in 1.25, and client-node has no models for it. */
export interface V2beta1HorizontalPodAutoscaler extends KubeObject {
  spec?: Omit<V2HorizontalPodAutoscalerSpec, 'metrics' | 'behavior'> & { metrics?: V2beta1MetricSpec[] };
  status?: Omit<V2HorizontalPodAutoscalerStatus, 'currentMetrics'> & {
    currentMetrics?: V2beta1MetricStatus[];
  };
}

/** HPAs on a cluster that does not serve `autoscaling/v2`. */
export const HorizontalPodAutoscalersV2beta1: Resource<V2beta1HorizontalPodAutoscaler> = defineResource({
  apiVersion: 'autoscaling/v2beta1',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
  namespaced: true,
});

/** A metric and its target. An Hvpa's template has this shape on every cluster. */
export type V2beta1MetricSpec = V2beta1Metric<'target'>;

/** A metric and its current value. */
export type V2beta1MetricStatus = V2beta1Metric<'current'>;

/** Spec and status differ only in how the names of their amounts begin. */
export interface V2beta1Metric<X extends 'target' | 'current'> {
  type: string;
  resource?: { name: string } & Utilization<X> & Amount<`${X}AverageValue`>;
  containerResource?: { name: string; container: string } & Utilization<X> & Amount<`${X}AverageValue`>;
  pods?: { metricName: string; selector?: V1LabelSelector } & Amount<`${X}AverageValue`>;
  object?: { target: V2CrossVersionObjectReference; metricName: string; selector?: V1LabelSelector } & Amount<
    `${X}Value` | 'averageValue'
  >;
  external?: { metricName: string; metricSelector?: V1LabelSelector } & Amount<
    `${X}Value` | `${X}AverageValue`
  >;
}

type Utilization<X extends string> = { [Name in `${X}AverageUtilization`]?: number };
type Amount<Names extends string> = { [Name in Names]?: string | number };
