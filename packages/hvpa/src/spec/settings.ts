import { Quantity } from '@keelson/core';
import { parseGoDuration, quote } from '@keelson/core/toolkit';
import type { ChildSpec, HvpaSpec, ResourceChanges, ScalePolicy, UpdatePolicy } from '../api/hvpa.ts';
import { type MaintenanceWindow, parseTimeOfDay } from './maintenance-window.ts';
import { Problems } from './problems.ts';

/** What decisions read from an Hvpa's spec: parsed, and with the defaults filled in. */
export interface Settings {
  minReplicas: number;
  maxReplicas: number;
  intervals: Interval[];
  window: MaintenanceWindow | undefined;
  hpa: Axis;
  vpa: Axis;
  limitGap: Changes;
}

export interface Interval {
  weight: number;
  start: number;
  last: number;
}

interface Axis {
  up: Policy;
  down: Policy;
}

export interface Policy {
  mode: UpdateMode;
  stabilizationMs: number;
  minChange: Changes;
}

export interface Change {
  value: Quantity | undefined;
  percentage: number | undefined;
}

export type ResourceName = 'cpu' | 'memory';
type Changes = Record<ResourceName, Change>;
type UpdateMode = NonNullable<UpdatePolicy['updateMode']>;

const UPDATE_MODES: readonly UpdateMode[] = ['Auto', 'Off', 'MaintenanceWindow'];

export function modeOf(policy: ScalePolicy | undefined): UpdateMode {
  return policy?.updatePolicy?.updateMode ?? 'Auto';
}

/** The result means nothing if problems were added. The schema requires little, so any part may be absent. */
export function readSettings(spec: Partial<HvpaSpec>, problems: Problems): Settings {
  const { minReplicas = 1, maxReplicas } = spec.hpa?.template?.spec ?? {};
  problems.checkInteger('spec.hpa.template.spec.minReplicas', minReplicas, 1);
  problems.checkInteger('spec.hpa.template.spec.maxReplicas', maxReplicas, Math.max(1, minReplicas));
  const bounds = { minReplicas, maxReplicas: maxReplicas ?? minReplicas };
  return {
    ...bounds,
    intervals: (spec.weightBasedScalingIntervals ?? []).map((interval, index) => {
      const weight = interval.vpaWeight ?? 0;
      problems.checkInteger(`spec.weightBasedScalingIntervals[${index}].vpaWeight`, weight, 0, 100);
      return {
        weight,
        start: interval.startReplicaCount || bounds.minReplicas,
        last: interval.lastReplicaCount || bounds.maxReplicas,
      };
    }),
    window: readWindow('spec.maintenanceTimeWindow', spec.maintenanceTimeWindow, problems),
    hpa: readAxis('spec.hpa', spec.hpa, problems),
    vpa: readAxis('spec.vpa', spec.vpa, problems),
    limitGap: readChanges(
      'spec.vpa.limitsRequestsGapScaleParams',
      spec.vpa?.limitsRequestsGapScaleParams,
      problems,
    ),
  };
}

/** The window of a valid spec. */
export function windowOf({ maintenanceTimeWindow }: HvpaSpec): MaintenanceWindow | undefined {
  return readWindow('', maintenanceTimeWindow, new Problems());
}

function readWindow(
  path: string,
  window: HvpaSpec['maintenanceTimeWindow'],
  problems: Problems,
): MaintenanceWindow | undefined {
  if (!window) return undefined;
  return {
    begin: problems.parse(`${path}.begin`, () => parseTimeOfDay(window.begin)) ?? 0,
    end: problems.parse(`${path}.end`, () => parseTimeOfDay(window.end)) ?? 0,
  };
}

function readAxis(path: string, axis: ChildSpec<unknown> | undefined, problems: Problems): Axis {
  if (!axis) problems.add(path, 'is required');
  return {
    up: readPolicy(`${path}.scaleUp`, axis?.scaleUp, problems),
    down: readPolicy(`${path}.scaleDown`, axis?.scaleDown, problems),
  };
}

function readPolicy(path: string, policy: ScalePolicy | undefined, problems: Problems): Policy {
  const mode = modeOf(policy);
  if (!UPDATE_MODES.includes(mode)) {
    problems.add(
      `${path}.updatePolicy.updateMode`,
      `must be Auto, Off or MaintenanceWindow, but is ${quote(mode)}`,
    );
  }
  const duration = policy?.stabilizationDuration ?? '0';
  return {
    mode,
    stabilizationMs: problems.parse(`${path}.stabilizationDuration`, () => parseDuration(duration)) ?? 0,
    minChange: readChanges(`${path}.minChange`, policy?.minChange, problems),
  };
}

function readChanges(path: string, changes: ResourceChanges | undefined, problems: Problems): Changes {
  const read = (name: ResourceName): Change => {
    const { value, percentage } = changes?.[name] ?? {};
    if (percentage !== undefined) problems.checkInteger(`${path}.${name}.percentage`, percentage, 0);
    return {
      value:
        value === undefined
          ? undefined
          : problems.parse(`${path}.${name}.value`, () => Quantity.parse(value)),
      percentage,
    };
  };
  return { cpu: read('cpu'), memory: read('memory') };
}

/** Go also takes a bare 0 and a negative duration, and neither makes a scaling wait. */
function parseDuration(text: string): number {
  const ms = /^[+-]?0$/.test(text) ? 0 : parseGoDuration(text.replace(/^-/, '+'));
  if (ms === undefined)
    throw new TypeError(`must be a duration such as "90s" or "1h30m", but is ${quote(text)}`);
  return text.startsWith('-') ? 0 : ms;
}
