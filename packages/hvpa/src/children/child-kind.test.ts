import { expect, test } from 'vitest';
import { convertHpaV2beta1ToV2 } from '../conversion/hpa.ts';
import { sampleHvpa } from '../sample.test-support.ts';
import { HPA_V2, HPA_V2BETA1 } from './hpa-kind.ts';
import { VPA } from './vpa-kind.ts';

const policy = (fields) => ({
  'spec.vpa.template.spec.resourcePolicy.containerPolicies': [{ containerName: 'app', ...fields }],
});
const metric = (targetAverageValue, value = '1') => ({
  'spec.hpa.template.spec.metrics': [
    { type: 'Pods', pods: { metricName: 'rps', selector: { matchLabels: { value } }, targetAverageValue } },
  ],
});

test.each([
  [
    'another spelling of a bound',
    [VPA],
    policy({ minAllowed: { cpu: '0.5' } }),
    policy({ minAllowed: { cpu: '500m' } }),
    true,
  ],
  ['an empty map', [VPA], policy({ minAllowed: {} }), policy({}), true],
  ['another bound', [VPA], policy({ maxAllowed: { cpu: 1 } }), policy({ maxAllowed: { cpu: 2 } }), false],
  ['controlling nothing or everything', [VPA], policy({ controlledResources: [] }), policy({}), false],
  ['a policy or none', [VPA], policy({}), {}, false],
  ['another spelling of a target', [HPA_V2, HPA_V2BETA1], metric(1000), metric('1k'), true],
  [
    'labels that only look like equal amounts',
    [HPA_V2, HPA_V2BETA1],
    metric(1, '1000'),
    metric(1, '1k'),
    false,
  ],
  ['a metric or the default', [HPA_V2, HPA_V2BETA1], metric(1), {}, false],
  ['another workload', [HPA_V2, HPA_V2BETA1, VPA], { 'spec.targetRef.name': 'other' }, {}, false],
])('tells whether a child needs a sync: %s', (_, kinds, a, b, expected) => {
  const [one, other] = [sampleHvpa(a).spec, sampleHvpa(b).spec];
  for (const kind of kinds) {
    for (const [from, to] of [
      [one, other],
      [other, one],
    ]) {
      const child = kind.build(from, {});
      expect(kind.isInSync(child, to)).toBe(expected);
      kind.sync(child, to);
      expect(kind.isInSync(child, to)).toBe(true);
    }
  }
});

test("an HPA's behavior comes from the template's annotation, and survives a sync", () => {
  const annotations = { 'autoscaling.alpha.kubernetes.io/behavior': '{"ScaleDown":{"SelectPolicy":"Min"}}' };
  const hpa = HPA_V2.build(sampleHvpa().spec, { annotations });
  HPA_V2.sync(hpa, sampleHvpa(metric(1)).spec);
  expect(hpa.spec.behavior).toEqual({ scaleDown: { selectPolicy: 'Min' } });
});

test.for([HPA_V2, HPA_V2BETA1])(
  'an HPA in $resource.apiVersion gets its own policy back after Off',
  (kind) => {
    const behaviorOf = (hpa) => (kind === HPA_V2 ? hpa : convertHpaV2beta1ToV2(hpa)).spec.behavior;
    const own = '{"ScaleUp":{"SelectPolicy":"Disabled"},"ScaleDown":{"SelectPolicy":"Min"}}';
    const off = sampleHvpa({ 'spec.hpa.scaleDown.updatePolicy.updateMode': 'Off' }).spec;
    const hpa = kind.build(off, { annotations: { 'autoscaling.alpha.kubernetes.io/behavior': own } });
    expect(behaviorOf(hpa).scaleDown.selectPolicy).toBe('Disabled');
    expect([kind.isInSync(hpa, off), kind.isInSync(hpa, sampleHvpa().spec)]).toEqual([true, false]);
    kind.sync(hpa, sampleHvpa().spec);
    expect(behaviorOf(hpa)).toMatchObject({
      scaleUp: { selectPolicy: 'Disabled' },
      scaleDown: { selectPolicy: 'Min' },
    });
    expect(kind.isInSync(hpa, sampleHvpa().spec)).toBe(true);
  },
);
