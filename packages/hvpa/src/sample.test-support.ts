import type { Hvpa } from './api/hvpa.ts';

/** A valid Hvpa with these fields set or, for `undefined`, removed. A path looks like `spec.hpa.deploy`. */
export function sampleHvpa(edits: Record<string, unknown> = {}): Hvpa {
  const child = (): object => ({
    deploy: true,
    selector: { matchLabels: { a: 'b' } },
    template: { metadata: { labels: { a: 'b' } } },
  });
  const hvpa = {
    metadata: { namespace: 'default', name: 'shop', annotations: { 'hpa-controller': 'hvpa' } },
    spec: {
      targetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' },
      hpa: child(),
      vpa: child(),
    },
  };
  for (const [path, value] of Object.entries({ 'spec.hpa.template.spec.maxReplicas': 10, ...edits })) {
    const steps = path.split('.');
    const field = steps.pop() ?? '';
    const parent = steps.reduce<Record<string, unknown>>(
      (at, step) => (at[step] ??= {}) as Record<string, unknown>,
      hvpa,
    );
    if (value === undefined) delete parent[field];
    else parent[field] = value;
  }
  return hvpa as unknown as Hvpa;
}
