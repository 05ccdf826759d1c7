import type { V2HorizontalPodAutoscalerBehavior, V2HPAScalingRules } from '@kubernetes/client-node';
import { isRecord } from '@keelson/core/toolkit';

/** The annotation that stands in for `spec.behavior` in v2beta1, spelled as the API server spells it. */
export function writeBehavior({ scaleUp, scaleDown }: V2HorizontalPodAutoscalerBehavior): string {
  return JSON.stringify({ ScaleUp: writeRules(scaleUp), ScaleDown: writeRules(scaleDown) });
}

function writeRules(rules: V2HPAScalingRules | undefined): object | null {
  if (!rules) return null;
  const policies = rules.policies?.map(({ type, value, periodSeconds }) => ({
    Type: type,
    Value: value,
    PeriodSeconds: periodSeconds,
  }));
  return {
    StabilizationWindowSeconds: rules.stabilizationWindowSeconds ?? null,
    SelectPolicy: rules.selectPolicy ?? null,
    Policies: policies ?? null,
  };
}

type Shape = 'string' | 'integer' | [Shape] | { [field: string]: Shape };

const RULES: Shape = {
  stabilizationWindowSeconds: 'integer',
  selectPolicy: 'string',
  policies: [{ type: 'string', value: 'integer', periodSeconds: 'integer' }],
};

/** `undefined` if the annotation is absent, malformed or has rules for neither direction. */
export function readBehavior(annotation: string | undefined): V2HorizontalPodAutoscalerBehavior | undefined {
  if (annotation === undefined) return undefined;
  try {
    const behavior = read(JSON.parse(annotation), { scaleUp: RULES, scaleDown: RULES }) as object;
    return Object.keys(behavior).length > 0 ? behavior : undefined;
  } catch {
    return undefined;
  }
}

/** Reads JSON as Go does: keys match in any case, nulls and unknown keys are dropped, and a wrong type throws. */
function read(value: unknown, shape: Shape): unknown {
  if (shape === 'string' && typeof value === 'string') return value;
  if (shape === 'integer' && Number.isInteger(value)) return value;
  if (Array.isArray(shape) && Array.isArray(value)) return value.map((item) => read(item, shape[0]));
  if (!isRecord(shape) || !isRecord(value)) throw new TypeError('Not a behavior');
  const given = new Map(Object.entries(value).map(([key, field]) => [key.toLowerCase(), field]));
  return Object.fromEntries(
    Object.entries(shape).flatMap(([key, fieldShape]) => {
      const field = given.get(key.toLowerCase());
      return field == null ? [] : [[key, read(field, fieldShape)]];
    }),
  );
}
