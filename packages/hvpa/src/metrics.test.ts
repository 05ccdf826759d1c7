import { Registry } from '@prometheus-io/client';
import { expect, test } from 'vitest';
import { HvpaMetrics } from './metrics.ts';
import { sampleHvpa } from './sample.test-support.ts';

test('the detailed series have the names, labels and values of the Go controller', async () => {
  const of = (target) => ({
    recommendation: { containerRecommendations: [{ containerName: 'app', target }] },
  });
  const hvpa = sampleHvpa({
    'spec.replicas': 1,
    'spec.vpa.scaleDown.updatePolicy.updateMode': 'Off',
    'status.lastScaling': { hpaStatus: { desiredReplicas: 3 }, vpaStatus: of({ cpu: '1.5' }) },
    'status.lastBlockedScaling': [
      { reason: 'Weight', scalingStatus: { vpaStatus: of({ memory: '1Ki' }) } },
      { reason: 'UpdatePolicy', scalingStatus: { hpaStatus: { currentReplicas: 3, desiredReplicas: 5 } } },
    ],
  });
  const [metrics, registry] = [new HvpaMetrics(true), new Registry()];
  metrics.register(registry);
  metrics.observePass(hvpa, { blockedScaling: [], containers: [{ name: 'app' }] });

  const shared =
    'namespace="default",name="shop",targetKind="Deployment",targetName="shop",hpaScaleUpUpdatePolicy="Auto",' +
    'hpaScaleDownUpdatePolicy="Auto",vpaScaleUpUpdatePolicy="Auto",vpaScaleDownUpdatePolicy="Off"';
  const lines = (await registry.metrics())
    .replaceAll(shared, '...')
    .split('\n')
    .filter((line) => line.includes('{...'));
  expect(lines).toHaveLength(26);
  expect(lines.filter((line) => !/ nan$/i.test(line))).toEqual([
    'hvpa_spec_replicas{...} 1',
    'hvpa_status_applied_hpa_current_replicas{...} 0',
    'hvpa_status_blocked_hpa_current_replicas{...,reason="Weight"} 0',
    'hvpa_status_blocked_hpa_current_replicas{...,reason="UpdatePolicy"} 3',
    'hvpa_status_applied_hpa_desired_replicas{...} 3',
    'hvpa_status_blocked_hpa_desired_replicas{...,reason="Weight"} 0',
    'hvpa_status_blocked_hpa_desired_replicas{...,reason="UpdatePolicy"} 5',
    'hvpa_status_applied_vpa_recommendation{...,container="app",resource="cpu",recommendation="target"} 1500',
    'hvpa_status_blocked_vpa_recommendation{...,reason="Weight",container="app",resource="memory",recommendation="target"} 1024',
  ]);
  expect(lines).toContainEqual(expect.stringMatching(/^hvpa_status_replicas{...} nan$/i));
});
