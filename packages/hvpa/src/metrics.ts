import { Counter, Gauge, type Registry } from '@keelson/runtime';
import { formatKey, keyOf, type ObjectKey } from '@keelson/core';
import { BLOCKING_REASONS, type Hvpa, type ScalingStatus } from './api/hvpa.ts';
import type { ScalingDecision } from './decision/decide-scaling.ts';
import { RESOURCE_NAMES, UNITS } from './decision/units.ts';
import { modeOf } from './spec/settings.ts';

interface Snapshot {
  hvpa: Hvpa;
  containers: string[];
}

type Sample = [labels: Record<string, string>, value: number];

interface Detail {
  name: string;
  help: string;
  labels: string[];
  samplesOf(snapshot: Snapshot): Sample[];
}

const APPLIED_TOTAL = 'hvpa_aggregate_applied_scaling_total';
const HVPA_LABELS = {
  namespace: (hvpa) => keyOf(hvpa).namespace ?? '',
  name: (hvpa) => keyOf(hvpa).name,
  targetKind: ({ spec }) => spec.targetRef.kind,
  targetName: ({ spec }) => spec.targetRef.name,
  hpaScaleUpUpdatePolicy: ({ spec }) => modeOf(spec.hpa.scaleUp),
  hpaScaleDownUpdatePolicy: ({ spec }) => modeOf(spec.hpa.scaleDown),
  vpaScaleUpUpdatePolicy: ({ spec }) => modeOf(spec.vpa.scaleUp),
  vpaScaleDownUpdatePolicy: ({ spec }) => modeOf(spec.vpa.scaleDown),
} satisfies Record<string, (hvpa: Hvpa) => string>;
const CONTAINER_LABELS = ['container', 'resource', 'recommendation'];

const DETAILS: Detail[] = [
  ...(['spec', 'status'] as const).map((part): Detail => ({
    name: `hvpa_${part}_replicas`,
    help: `The Hvpa's ${part}.replicas.`,
    labels: [],
    samplesOf: ({ hvpa }) => [[{}, hvpa[part]?.replicas ?? NaN]],
  })),
  ...(['current', 'desired'] as const).flatMap((side): Detail[] => [
    {
      name: `hvpa_status_applied_hpa_${side}_replicas`,
      help: `The ${side} replicas at the last horizontal scaling.`,
      labels: [],
      samplesOf: ({ hvpa }) => [[{}, hvpa.status?.lastScaling?.hpaStatus?.[`${side}Replicas`] ?? 0]],
    },
    {
      name: `hvpa_status_blocked_hpa_${side}_replicas`,
      help: `The ${side} replicas of the last blocked scaling.`,
      labels: ['reason'],
      samplesOf: ({ hvpa }) =>
        byReason(hvpa, (blocked) => [[{}, blocked ? (blocked.hpaStatus?.[`${side}Replicas`] ?? 0) : NaN]]),
    },
  ]),
  {
    name: 'hvpa_status_applied_vpa_recommendation',
    help: 'The requests of the last vertical scaling, in millicores or bytes.',
    labels: CONTAINER_LABELS,
    samplesOf: ({ hvpa, containers }) => byContainer(containers, hvpa.status?.lastScaling),
  },
  {
    name: 'hvpa_status_blocked_vpa_recommendation',
    help: 'The recommendation of the last blocked scaling, in millicores or bytes.',
    labels: ['reason', ...CONTAINER_LABELS],
    samplesOf: ({ hvpa, containers }) => byReason(hvpa, (blocked) => byContainer(containers, blocked)),
  },
];

/** Detailed series are computed at each scrape from the latest state of each Hvpa, so none goes stale. */
export class HvpaMetrics {
  readonly #isDetailed: boolean;
  readonly #snapshots = new Map<string, Snapshot>();
  readonly #applied = new Counter({
    name: APPLIED_TOTAL,
    help: 'Reconciles that scaled a target.',
    registers: [],
  });
  readonly #blocked = new Counter({
    name: 'hvpa_aggregate_blocked_scalings_total',
    help: 'Reconciles that blocked a scaling, by reason.',
    labelNames: ['reason'],
    registers: [],
  });

  constructor(isDetailed: boolean) {
    this.#isDetailed = isDetailed;
    for (const reason of BLOCKING_REASONS) this.#blocked.inc({ reason }, 0);
  }

  isIn(registry: Registry): boolean {
    return registry.getSingleMetric(APPLIED_TOTAL) === this.#applied;
  }

  register(registry: Registry): void {
    registry.registerMetric(this.#applied);
    registry.registerMetric(this.#blocked);
    if (this.#isDetailed)
      for (const detail of DETAILS) registry.registerMetric(gaugeOf(detail, this.#snapshots));
  }

  countScaling(): void {
    this.#applied.inc();
  }

  observePass(hvpa: Hvpa, { blockedScaling, containers }: ScalingDecision): void {
    for (const { reason } of blockedScaling) this.#blocked.inc({ reason });
    if (!this.#isDetailed) return;
    this.#snapshots.set(formatKey(keyOf(hvpa)), { hvpa, containers: containers.map(({ name }) => name) });
  }

  forget(key: ObjectKey): void {
    this.#snapshots.delete(formatKey(key));
  }
}

function gaugeOf(detail: Detail, snapshots: ReadonlyMap<string, Snapshot>): Gauge {
  return new Gauge({
    name: detail.name,
    help: detail.help,
    labelNames: [...Object.keys(HVPA_LABELS), ...detail.labels],
    registers: [],
    collect() {
      this.reset();
      for (const snapshot of snapshots.values()) {
        const base = Object.fromEntries(
          Object.entries(HVPA_LABELS).map(([name, read]) => [name, read(snapshot.hvpa)]),
        );
        for (const [labels, value] of detail.samplesOf(snapshot)) this.set({ ...base, ...labels }, value);
      }
    },
  });
}

function byReason(hvpa: Hvpa, samplesOf: (blocked: ScalingStatus | undefined) => Sample[]): Sample[] {
  return BLOCKING_REASONS.flatMap((reason) => {
    const entry = hvpa.status?.lastBlockedScaling?.find((blocked) => blocked.reason === reason);
    return samplesOf(entry?.scalingStatus).map(([labels, value]): Sample => [{ reason, ...labels }, value]);
  });
}

function byContainer(containers: readonly string[], scaling: ScalingStatus | undefined): Sample[] {
  const recommendations = scaling?.vpaStatus?.recommendation?.containerRecommendations ?? [];
  return containers.flatMap((container) => {
    const target = recommendations.find(({ containerName }) => containerName === container)?.target;
    return RESOURCE_NAMES.map((resource): Sample => {
      const amount = target?.[resource];
      const value = amount === undefined ? NaN : Number(UNITS[resource].read(amount));
      return [{ container, resource, recommendation: 'target' }, value];
    });
  });
}
