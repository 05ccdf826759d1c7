import { getControllerOf, KubeError } from '@keelson/core';
import { conflict, notFound, Store } from './store.ts';

export const NODE = 'worker';
const HASH = 'pod-template-hash';
const COST = 'controller.kubernetes.io/pod-deletion-cost';
const CONTROLLER_LAG_MS = 20;
const DENIAL = 'violates PodSecurity "restricted:latest"';
const UNSCHEDULABLE = {
  type: 'PodScheduled',
  status: 'False',
  reason: 'Unschedulable',
  message: 'Too many pods',
};

export const isReady = (pod) =>
  pod.status.conditions?.[0]?.status === 'True' && !pod.metadata.deletionTimestamp;
const ownedBy = (kind, { metadata: { name, uid } }) => [
  { apiVersion: 'apps/v1', kind, name, uid, controller: true },
];

/**
 * A cluster of one namespace, on timers alone: an eviction endpoint, a kubelet, and the ReplicaSet and disruption
 * controllers, each cut down to what a drain can notice. The tests in e2e/drain check the real ones.
 */
export class Cluster extends Store {
  /** How long a new pod takes to get Ready, and an evicted one to stop. */
  startMs = 300;
  stopMs = 200;
  /** For each pod's UID: the how-manieth node of its name it was bound to. */
  generationOf = new Map();
  generation = 0;
  /** Whether the server creates pods. */
  admits = true;
  /** Called just before a pod starts to terminate at a client's request. */
  onRemoval = (_pod) => {};
  #timers = new Set<NodeJS.Timeout>();
  #isSyncDue = false;

  constructor() {
    super();
    this.addNode(NODE);
    this.addNode('spare');
    this.listeners.add(() => {
      if (this.#isSyncDue) return;
      this.#isSyncDue = true;
      this.after(CONTROLLER_LAG_MS, () => this.sync());
    });
  }

  after(delayMs, action) {
    const timer = setTimeout(() => (this.#timers.delete(timer), action()), delayMs);
    this.#timers.add(timer);
  }

  stop() {
    this.listeners.clear();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  get node() {
    return this.find('nodes', NODE);
  }

  podsHere() {
    return this.all('pods').filter((pod) => pod.spec.nodeName === NODE);
  }

  addNode(name) {
    this.create('nodes', {
      metadata: { name },
      spec: {},
      status: { allocatable: { pods: '500' }, conditions: [{ type: 'Ready', status: 'True' }] },
    });
  }

  get hasRoom() {
    return this.find('nodes', 'spare').status.allocatable.pods !== '0';
  }

  setRoom(hasRoom) {
    this.merge('nodes', 'spare', { status: { allocatable: { pods: hasRoom ? '500' : '0' } } });
  }

  setAdmission(admits) {
    this.admits = admits;
    this.sync();
  }

  /** A dry run. */
  admit() {
    if (!this.admits) throw new KubeError({ code: 403, message: DENIAL });
  }

  fail(name) {
    this.merge('pods', name, { status: { conditions: [] } });
  }

  replaceNode() {
    this.remove('nodes', NODE);
    this.generation++;
    this.addNode(NODE);
  }

  addPod(name, { nodeName = NODE, spec = {}, startMs = 0, ...metadata } = {}) {
    const pod = this.create('pods', {
      metadata: { namespace: 'shop', name, labels: {}, ...metadata },
      spec: { containers: [], ...(nodeName && { nodeName }), ...spec },
      status: { phase: 'Pending', ...(!nodeName && { conditions: [UNSCHEDULABLE] }) },
    });
    if (nodeName) this.#start(pod, startMs);
  }

  #start(pod, startMs) {
    const { name } = pod.metadata;
    this.generationOf.set(pod.metadata.uid, this.generation);
    const start = () => {
      const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: new Date() }];
      if (this.#isThere(pod))
        this.merge('pods', name, { status: { phase: 'Running', startTime: new Date(), conditions } });
    };
    if (startMs === 0) start();
    else if (startMs < Infinity) this.after(startMs, start);
  }

  /** With `returns`, the replacements tolerate the cordon and land on the same node. */
  addDeployment(name, nodeNames, { returns = false, budget, minReadySeconds = 0, strategy = {} } = {}) {
    const namespace = 'shop';
    const labels = { app: name, [HASH]: 'v1' };
    const replicas = nodeNames.length;
    const spec = { containers: [], ...(returns && { tolerations: [{ operator: 'Exists' }] }) };
    const deployment = this.create('deployments', {
      metadata: { namespace, name },
      spec: { replicas, strategy, minReadySeconds, selector: { matchLabels: { app: name } } },
    });
    const replicaSet = this.create('replicasets', {
      metadata: { namespace, name: `${name}-v1`, ownerReferences: ownedBy('Deployment', deployment) },
      spec: { replicas, minReadySeconds, selector: { matchLabels: labels }, template: { spec } },
    });
    for (const [index, nodeName] of nodeNames.entries())
      this.addPod(`${name}-${index}`, {
        nodeName,
        labels,
        spec,
        ownerReferences: ownedBy('ReplicaSet', replicaSet),
      });
    if (budget) this.addBudget(name, budget.minAvailable);
  }

  addBudget(name, minAvailable) {
    this.create('poddisruptionbudgets', {
      metadata: { namespace: 'shop', name, generation: 1 },
      spec: { minAvailable, selector: { matchLabels: { app: name } } },
    });
    this.sync();
  }

  evict(name, uid) {
    const pod = this.find('pods', name);
    if (!pod) throw notFound('pods', name);
    const budget = isReady(pod) && this.find('poddisruptionbudgets', pod.metadata.labels.app);
    if (budget) {
      const { disruptionsAllowed } = budget.status;
      const causes = [
        { reason: 'DisruptionBudget', message: `The disruption budget ${budget.metadata.name} needs more.` },
      ];
      if (disruptionsAllowed === 0)
        throw new KubeError({ code: 429, message: 'Cannot evict pod.', details: { causes } });
      this.merge('poddisruptionbudgets', budget.metadata.name, {
        status: { disruptionsAllowed: disruptionsAllowed - 1 },
      });
    }
    this.delete(name, uid);
  }

  delete(name, uid) {
    const pod = this.find('pods', name);
    if (!pod) throw notFound('pods', name);
    if (uid && uid !== pod.metadata.uid) throw conflict('Pod', 'the UID in the precondition does not match');
    if (!pod.metadata.deletionTimestamp) this.onRemoval(pod);
    this.terminate(pod);
  }

  terminate(pod) {
    if (pod.metadata.deletionTimestamp) return;
    this.merge('pods', pod.metadata.name, { metadata: { deletionTimestamp: new Date() } });
    this.after(this.stopMs, () => this.#isThere(pod) && this.remove('pods', pod.metadata.name));
  }

  sync() {
    for (const replicaSet of this.all('replicasets')) this.#syncReplicaSet(replicaSet);
    for (const { metadata, spec } of this.all('poddisruptionbudgets')) {
      const pods = this.all('pods').filter((pod) => pod.metadata.labels.app === metadata.name);
      const currentHealthy = pods.filter(isReady).length;
      const disruptionsAllowed = Math.max(0, currentHealthy - spec.minAvailable);
      const counts = {
        currentHealthy,
        disruptionsAllowed,
        expectedPods: pods.length,
        desiredHealthy: spec.minAvailable,
      };
      this.merge('poddisruptionbudgets', metadata.name, { status: { observedGeneration: 1, ...counts } });
    }
    this.#isSyncDue = false;
  }

  #syncReplicaSet(replicaSet) {
    const { replicas, selector, template } = replicaSet.spec;
    const labels = selector.matchLabels;
    const owners = ownedBy('ReplicaSet', replicaSet);
    const members = this.all('pods').filter(
      ({ metadata }) =>
        metadata.labels.app === labels.app && metadata.labels[HASH] && !metadata.deletionTimestamp,
    );
    for (const { metadata } of members.filter((pod) => !getControllerOf(pod)))
      this.merge('pods', metadata.name, {
        metadata: { ownerReferences: [...metadata.ownerReferences, ...owners] },
      });
    for (const pod of members.filter(({ spec }) => !spec.nodeName && this.hasRoom)) {
      this.merge('pods', pod.metadata.name, { spec: { nodeName: 'spare' }, status: { conditions: null } });
      this.#start(pod, this.startMs);
    }
    const isDenied = members.length < replicas && !this.admits;
    if (isDenied !== Boolean(replicaSet.status?.conditions)) {
      const conditions = isDenied ? [{ type: 'ReplicaFailure', status: 'True', message: DENIAL }] : null;
      this.merge('replicasets', replicaSet.metadata.name, { status: { conditions } });
    }
    for (let count = members.length; count < replicas && this.admits; count++) {
      const nodeName = template.spec.tolerations && this.node ? NODE : this.hasRoom ? 'spare' : '';
      const parts = { nodeName, labels, spec: template.spec, ownerReferences: owners, startMs: this.startMs };
      this.addPod(`${labels.app}-r${this.version}`, parts);
    }
    const cost = (pod) => Number(pod.metadata.annotations?.[COST] ?? 0);
    const byWorth = members.toSorted((a, b) => Number(isReady(b)) - Number(isReady(a)) || cost(b) - cost(a));
    for (const { metadata } of byWorth.slice(replicas)) this.terminate(this.find('pods', metadata.name));
  }

  #isThere({ metadata }) {
    return this.find('pods', metadata.name)?.metadata.uid === metadata.uid;
  }
}
