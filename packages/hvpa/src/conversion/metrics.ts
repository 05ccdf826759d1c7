import type { V2MetricSpec, V2MetricStatus } from '@kubernetes/client-node';
import { cloneObject } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import type { V2beta1MetricSpec, V2beta1MetricStatus } from '../api/hpa-v2beta1.ts';

type Side = 'target' | 'current';
type Fields = Record<string, unknown>;

/** One field under both of its names. A dot in the v2 name leads into a nested object. */
type Pair = readonly [v2beta1: string, v2: string, fallback?: string | undefined];

interface Member {
  pairs: Pair[];
  /** v2 says which amount is the target; v2beta1 shows it by which one is set. */
  targetType(v2beta1: Fields): string;
}

function membersOf(x: Side): Record<string, Member> {
  // An amount that v2beta1 requires is "0" where its source is missing, in either direction.
  const zeroInStatus = x === 'current' ? '0' : undefined;
  const resource: Member = {
    pairs: [
      ['name', 'name'],
      ['container', 'container'],
      [`${x}AverageUtilization`, `${x}.averageUtilization`],
      [`${x}AverageValue`, `${x}.averageValue`, zeroInStatus],
    ],
    targetType: (old) => (old['targetAverageUtilization'] == null ? 'AverageValue' : 'Utilization'),
  };
  return {
    resource,
    containerResource: resource,
    pods: {
      pairs: [
        ['metricName', 'metric.name'],
        ['selector', 'metric.selector'],
        [`${x}AverageValue`, `${x}.averageValue`, '0'],
      ],
      targetType: () => 'AverageValue',
    },
    object: {
      pairs: [
        ['target', 'describedObject'],
        ['metricName', 'metric.name'],
        ['selector', 'metric.selector'],
        [`${x}Value`, `${x}.value`, '0'],
        ['averageValue', `${x}.averageValue`],
      ],
      targetType: (old) => (old['averageValue'] == null ? 'Value' : 'AverageValue'),
    },
    external: {
      pairs: [
        ['metricName', 'metric.name'],
        ['metricSelector', 'metric.selector'],
        [`${x}Value`, `${x}.value`, zeroInStatus],
        [`${x}AverageValue`, `${x}.averageValue`],
      ],
      targetType: (old) => (old['targetValue'] == null ? 'AverageValue' : 'Value'),
    },
  };
}

/** One metric of an HPA's spec, or of an Hvpa's template, in the v2 shape. It is not validated. */
export function convertMetricSpecV2beta1ToV2(metric: V2beta1MetricSpec): V2MetricSpec {
  return convertMembers(metric, 'target', (old, member) =>
    nest(old, member, { target: { type: member.targetType(old) } }),
  );
}

export function convertMetricStatusV2beta1ToV2(metric: V2beta1MetricStatus): V2MetricStatus {
  return convertMembers(metric, 'current', (old, member) => nest(old, member, {}));
}

export function convertMetricSpecV2ToV2beta1(metric: V2MetricSpec): V2beta1MetricSpec {
  return convertMembers(metric, 'target', flatten);
}

export function convertMetricStatusV2ToV2beta1(metric: V2MetricStatus): V2beta1MetricStatus {
  return convertMembers(metric, 'current', flatten);
}

function convertMembers(
  metric: { type: string },
  side: Side,
  convert: (source: Fields, member: Member) => Fields,
): { type: string } {
  const source: Fields = cloneObject(metric);
  const converted: Fields & { type: string } = { type: metric.type };
  for (const [name, member] of Object.entries(membersOf(side))) {
    const fields = source[name];
    if (isRecord(fields)) converted[name] = convert(fields, member);
  }
  return converted;
}

function nest(v2beta1: Fields, { pairs }: Member, v2: Fields): Fields {
  for (const [from, to, fallback] of pairs) {
    const found = v2beta1[from] ?? fallback;
    if (found === undefined) continue;
    // A custom resource may hold a quantity as a number, which v2's types do not admit.
    const value = typeof found === 'number' && from.endsWith('Value') ? String(found) : found;
    const [outer = '', inner] = to.split('.');
    v2[outer] = inner ? { ...(v2[outer] as Fields | undefined), [inner]: value } : value;
  }
  return v2;
}

function flatten(v2: Fields, { pairs }: Member): Fields {
  const v2beta1: Fields = {};
  for (const [to, from, fallback] of pairs) {
    const [outer = '', inner] = from.split('.');
    const value = (inner ? (v2[outer] as Fields | undefined)?.[inner] : v2[outer]) ?? fallback;
    if (value !== undefined) v2beta1[to] = value;
  }
  return v2beta1;
}
