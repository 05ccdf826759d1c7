import type { V2HorizontalPodAutoscaler, V2HPAScalingRules } from '@kubernetes/client-node';
import type { HvpaSpec } from '../api/hvpa.ts';
import { isInside } from '../spec/maintenance-window.ts';
import { modeOf, windowOf } from '../spec/settings.ts';

// Kubernetes' own controller acts on the HPA, so the Hvpa's update modes must be in the HPA's `behavior`.

const DIRECTIONS = ['scaleUp', 'scaleDown'] as const;
type Direction = (typeof DIRECTIONS)[number];

/** The server's defaults. It does not fill them into the annotation that v2beta1 has in place of `behavior`. */
const DEFAULT_RULES: Record<Direction, V2HPAScalingRules> = {
  scaleUp: {
    stabilizationWindowSeconds: 0,
    selectPolicy: 'Max',
    policies: [
      { type: 'Pods', value: 4, periodSeconds: 15 },
      { type: 'Percent', value: 100, periodSeconds: 15 },
    ],
  },
  scaleDown: { selectPolicy: 'Max', policies: [{ type: 'Percent', value: 100, periodSeconds: 15 }] },
};

/** Marks a direction that we disabled, and holds the `selectPolicy` to go back to. */
const MARKS: Record<Direction, string> = {
  scaleUp: 'hvpa.keelson.dev/scale-up-policy',
  scaleDown: 'hvpa.keelson.dev/scale-down-policy',
};

/** The directions in which the HPA is enabled though it must not act now, or that we disabled and no longer need to. */
export function outdatedDirections(hpa: V2HorizontalPodAutoscaler, spec: HvpaSpec): Direction[] {
  return DIRECTIONS.filter((direction) =>
    isAllowed(spec, direction)
      ? hpa.metadata?.annotations?.[MARKS[direction]] !== undefined
      : hpa.spec.behavior?.[direction]?.selectPolicy !== 'Disabled',
  );
}

/** Edits the HPA so that it scales only in the directions that the Hvpa allows now. */
export function syncModes(hpa: V2HorizontalPodAutoscaler, spec: HvpaSpec): void {
  for (const direction of outdatedDirections(hpa, spec)) {
    const { scaleUp, scaleDown } = hpa.spec.behavior ?? {};
    const behavior = {
      scaleUp: { ...DEFAULT_RULES.scaleUp, ...scaleUp },
      scaleDown: { ...DEFAULT_RULES.scaleDown, ...scaleDown },
    };
    const rules = behavior[direction];
    const { [MARKS[direction]]: before, ...annotations } = hpa.metadata?.annotations ?? {};
    if (isAllowed(spec, direction)) {
      rules.selectPolicy = before === 'Min' ? 'Min' : 'Max';
    } else {
      annotations[MARKS[direction]] = rules.selectPolicy ?? 'Max';
      rules.selectPolicy = 'Disabled';
    }
    hpa.metadata = { ...hpa.metadata, annotations };
    hpa.spec = { ...hpa.spec, behavior };
  }
}

function isAllowed(spec: HvpaSpec, direction: Direction): boolean {
  const mode = modeOf(spec.hpa[direction]);
  return mode === 'MaintenanceWindow' ? isInside(windowOf(spec), Date.now()) : mode === 'Auto';
}
