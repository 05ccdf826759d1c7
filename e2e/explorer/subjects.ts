import { isDeploymentRolledOut, waitFor } from '@keelson/apiclient';
import { Deployments, keyOf, PodDisruptionBudgets, Pods } from '@keelson/core';
import { VerticalPodAutoscalers } from '@keelson/hvpa';
import { type Operator, OperatorManager } from '@keelson/runtime';
import { type ExploreOptions, simulateNodes, startTestEnv, type TestEnv } from '@keelson/testenv';
import { CloneSets } from '../../examples/cloneset-controller/src/api.ts';
import { operator as cloneSets } from '../../examples/cloneset-controller/src/operator.ts';
import { operator as databases } from '../../examples/database-operator/src/operator.ts';
import { scenario as databaseScenario } from '../../examples/database-operator/test/scenario.ts';
import { operator as guard } from '../../examples/eviction-guard/src/operator.ts';
import { operator as hvpas } from '../../examples/hvpa-operator/src/operator.ts';
import { NodeMaintenances } from '../../examples/node-maintenance-operator/src/node-maintenance.ts';
import { operator as maintenances } from '../../examples/node-maintenance-operator/src/operator.ts';
import { GUARD } from '../eviction-guard/subject.ts';
import { CRDS } from '../hvpa/support/crds.ts';
import { oomKilled, Shop } from '../hvpa/support/shop.ts';
import { buildPod, buildPodSpec } from '../support/pod.ts';
import { buildCrd } from '../support/widgets.ts';
import { SOUND } from './sound-operator.ts';

/** One with an `operator` is explored under that operator's generated roles. */
type Subject = ExploreOptions & { withControllers?: boolean; operator?: Operator };

const WORKER = 'worker';

/** A control plane that serves the kinds that no operator installs, and checks the rights that owner references need. */
export async function startSubjectEnv({ withControllers = false } = {}): Promise<TestEnv> {
  const env = await startTestEnv({
    controllerManager: withControllers,
    scheduler: withControllers,
    crds: [
      { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', ...buildCrd() },
      ...CRDS,
    ],
    args: { apiServer: { 'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement' } },
  });
  await simulateNodes(env.client, { nodes: [WORKER] });
  return env;
}

function example(operator: Operator, { allNamespaces = false } = {}): Pick<Subject, 'operator' | 'start'> {
  return {
    operator,
    start: ({ client, namespace, signal }) =>
      new OperatorManager(operator, { client, namespace: allNamespaces ? undefined : namespace }).run({
        signal,
      }),
  };
}

const MAINTENANCE = {
  ...example(maintenances, { allNamespaces: true }),
  // Nodes have no namespace, so two of these operators would act on each other's.
  concurrency: 1,
};

/** Operators that must survive every fault, each with a scenario. */
export const SUBJECTS: Record<string, Subject> = {
  widgets: SOUND,

  cloneset: {
    ...example(cloneSets),
    async scenario({ client, namespace, settled }) {
      const [metadata, labels] = [{ namespace, name: 'web' }, { app: 'web' }];
      const edit = async (spec: object) => {
        await client.patch(CloneSets, metadata, { type: 'merge', body: { spec } });
        await settled();
      };
      const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
      const spec = {
        replicas: 2,
        revisionHistoryLimit: 0,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: buildPodSpec({ nodeName: WORKER }) },
        volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
      };
      await client.create(CloneSets, { metadata, spec } as never);
      await settled();
      await edit({ replicas: 1 });
      await edit({ template: { spec: { containers: [{ name: 'app', image: 'app:2' }] } } });
    },
  },

  database: { ...example(databases), scenario: databaseScenario },

  'node-maintenance': {
    ...MAINTENANCE,
    async scenario({ client, namespace, settled, signal }) {
      const name = namespace;
      await simulateNodes(client, { nodes: [name], signal });
      await client.create(Pods, buildPod({ namespace, name: 'web', nodeName: name }));
      await client.create(NodeMaintenances, { metadata: { name }, spec: { force: true } });
      await settled();
      await client.delete(NodeMaintenances, { name });
    },
  },

  'node-maintenance-surge': {
    ...MAINTENANCE,
    withControllers: true,
    async scenario({ client, namespace, settled, signal }) {
      const [metadata, labels, pool] = [{ namespace, name: 'web' }, { app: 'web' }, { pool: namespace }];
      const [name, selector] = [`${namespace}-old`, { matchLabels: labels }];
      const nodes = await simulateNodes(client, { nodes: [{ name, labels: pool }], signal });
      const template = { metadata: { labels }, spec: buildPodSpec({ nodeSelector: pool }) };
      await client.create(PodDisruptionBudgets, { metadata, spec: { minAvailable: 1, selector } });
      await client.create(Deployments, { metadata, spec: { selector, template } });
      await waitFor(client, Deployments, metadata, isDeploymentRolledOut, { signal });
      await waitFor(
        client,
        PodDisruptionBudgets,
        metadata,
        (budget) => budget?.status?.currentHealthy === 1,
        { signal },
      );
      await nodes.addNode({ name: `${namespace}-new`, labels: pool });
      await client.create(NodeMaintenances, { metadata: { name }, spec: {} });
      await settled();
      await client.delete(NodeMaintenances, { name });
    },
  },

  'eviction-guard': { ...GUARD, operator: guard, withControllers: true },

  hvpa: {
    ...example(hvpas),
    async scenario({ client, namespace, settled }) {
      const shop = new Shop(client, namespace);
      await shop.createTarget();
      // A half step that is taken twice, or not recorded, shows in the end state.
      await shop.createHvpa({ weight: 50, vpa: { scaleUp: { stabilizationDuration: '1h' } } });
      await settled();
      await shop.edit({ spec: { hpa: { deploy: false } } });
      await settled();
      const [vpa] = await shop.list(VerticalPodAutoscalers);
      const containerRecommendations = [{ containerName: 'app', target: { memory: '2G' } }];
      const body = { status: { recommendation: { containerRecommendations } } };
      await client.patch(VerticalPodAutoscalers, keyOf(vpa!), { type: 'merge', body });
      await settled();
      await shop.runPod('victim', '1500M', oomKilled(new Date(Date.now() + 1000)));
    },
  },
};
