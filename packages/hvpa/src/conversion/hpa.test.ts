import { expect, test } from 'vitest';
import {
  convertHpaListV2beta1ToV2,
  convertHpaListV2ToV2beta1,
  convertHpaV2beta1ToV2,
  convertTargetRefV2beta1ToV2,
} from './hpa.ts';
import { convertMetricSpecV2beta1ToV2 } from './metrics.ts';

const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' };
const metric = {
  type: 'ContainerResource',
  containerResource: { name: 'cpu', container: 'app', targetAverageUtilization: 60 },
};

test("a container's name survives both ways, as do a list's type and metadata", () => {
  const item = {
    apiVersion: 'autoscaling/v2beta1',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'shop', creationTimestamp: new Date(0) },
    spec: { scaleTargetRef, maxReplicas: 3, metrics: [metric] },
    status: { currentReplicas: 1, desiredReplicas: 2 },
  };
  const list = { apiVersion: 'autoscaling/v2beta1', metadata: { resourceVersion: '7' }, items: [item] };
  const converted = convertHpaListV2beta1ToV2(list);
  expect(converted).toMatchObject({
    apiVersion: 'autoscaling/v2',
    items: [
      { apiVersion: 'autoscaling/v2', spec: { metrics: [{ containerResource: { container: 'app' } }] } },
    ],
  });
  expect(convertHpaListV2ToV2beta1(converted)).toStrictEqual(list);
});

test('a quantity that is a number becomes text', () => {
  expect(
    convertMetricSpecV2beta1ToV2({ type: 'Pods', pods: { metricName: 'rps', targetAverageValue: 5 } }),
  ).toStrictEqual({
    type: 'Pods',
    pods: { metric: { name: 'rps' }, target: { type: 'AverageValue', averageValue: '5' } },
  });
});

test('a target reference is copied', () => {
  expect(convertTargetRefV2beta1ToV2(scaleTargetRef)).toStrictEqual(scaleTargetRef);
  expect(convertTargetRefV2beta1ToV2(scaleTargetRef)).not.toBe(scaleTargetRef);
});

test.each([
  ['{"SCALEUP":{"selectpolicy":"Max","Policies":null,"other":1}}', { scaleUp: { selectPolicy: 'Max' } }],
  ['{"ScaleUp":{"StabilizationWindowSeconds":"60"}}', undefined],
  ['{"ScaleUp":null}', undefined],
  ['[]', undefined],
  ['{', undefined],
])('reads the behavior annotation %s', (text, behavior) => {
  const metadata = { annotations: { 'autoscaling.alpha.kubernetes.io/behavior': text } };
  const converted = convertHpaV2beta1ToV2({ metadata, spec: { scaleTargetRef, maxReplicas: 1 } });
  expect([converted.spec.behavior, converted.metadata]).toEqual([behavior, {}]);
});
