import { getControllerOf, KubeError, PodDisruptionBudgets, Pods, sleep } from '@keelson/core';
import { withDeadline } from '@keelson/core/toolkit';
import { vi } from 'vitest';
import * as api from '../src/index.ts';
import { Watches } from '../src/live/watches.ts';
import { runDrain } from '../src/node/run-drain.ts';
import { Cluster, isReady, NODE } from './cluster.ts';
import { createDice } from './dice.ts';
import { watchDowntime } from './downtime.ts';
import { settle, startFakeTime } from './fake-time.ts';
import { createScriptedClient, type Fate, type Request, unavailable } from './scripted-client.ts';
import { conflict, notFound } from './store.ts';

const SKIP = 'cluster.x-k8s.io/drain';
const SURGE = 'drain.keelson.dev/surge';

/** Pods named `pet-` have no controller, and all others come from a Deployment. */
function populate(cluster, { chance, upTo, pick }) {
  cluster.startMs = pick(50, 300, 2500, 2500, Infinity);
  cluster.stopMs = pick(0, 200, 1500);
  for (const name of ['web', 'api'].slice(upTo(2))) {
    const nodeNames = [NODE, pick(NODE, 'spare'), pick(NODE, 'spare')].slice(0, 1 + upTo(2));
    const budget = chance(0.5) ? { minAvailable: nodeNames.length - pick(0, 1, 1) } : undefined;
    const strategy = chance(0.4) ? { type: 'Recreate' } : {};
    cluster.addDeployment(name, nodeNames, { budget, strategy, returns: chance(0.05) });
  }
  cluster.setRoom(chance(0.93));
  cluster.setAdmission(chance(0.95));
  for (let index = upTo(3); index > 0; index--)
    cluster.addPod(`pet-${index}`, { labels: chance(0.2) ? { [SKIP]: 'skip' } : {} });
  if (chance(0.2)) cluster.merge('nodes', NODE, { spec: { unschedulable: true } });
}

/** Last pods with little else going on, so that the cases about downtime get as far as an eviction. */
function populateWithLastPods(cluster, { chance, pick }) {
  for (const name of ['web', 'api']) {
    const nodeNames = pick([NODE], [NODE], [NODE, NODE], [NODE, 'spare']);
    cluster.addDeployment(name, nodeNames, { strategy: chance(0.7) ? { type: 'Recreate' } : {} });
  }
  cluster.setRoom(chance(0.85));
  cluster.setAdmission(chance(0.85));
}

/** What others do to the cluster while the drain runs. */
function disturb(cluster, { upTo, pick }) {
  const anyPet = () => pick(...cluster.podsHere().filter(({ metadata }) => metadata.name.startsWith('pet-')));
  const land = () => cluster.addPod(`pet-late-${cluster.version}`);
  const replacePet = (name) =>
    name && (cluster.remove('pods', name), cluster.addPod(name, { nodeName: pick(NODE, 'spare') }));
  const events = [
    land,
    land,
    () => replacePet(anyPet()?.metadata.name),
    () =>
      cluster.merge('pods', anyPet()?.metadata.name, {
        metadata: { labels: { [SKIP]: pick('skip', null) } },
      }),
    () => (cluster.replaceNode(), land()),
    () =>
      pick(true, false)
        ? cluster.remove('nodes', NODE)
        : cluster.merge('nodes', NODE, { spec: { unschedulable: null } }),
  ];
  for (let count = upTo(3); count > 0; count--) cluster.after(upTo(pick(20, 500, 4000)), pick(...events));
}

function createScript({ chance, upTo, pick }, odds, gatewayError) {
  return ({ verb, name }: Request): Fate => {
    if (!chance(odds)) return { requestMs: 1 + upTo(4) };
    const failures = [{ error: unavailable() }, { error: gatewayError() }];
    if (verb === 'watch')
      return pick(...failures, { stallMs: upTo(4000) }, { lagMs: upTo(800) }, { breaksAfterMs: upTo(2000) });
    const fates = [...failures, { isReplyLost: true }, { replyMs: upTo(2500) }, { requestMs: upTo(800) }];
    if (verb !== 'evict' && verb !== 'delete') return pick(...fates);
    // As a webhook or a proxy may answer, about a pod that runs on.
    const lies = [
      notFound('pods', name),
      conflict('Pod', 'denied'),
      conflict('Pod', 'the ResourceVersion does not match'),
    ];
    return pick(...fates, ...lies.map((error) => ({ error })));
  };
}

function chooseOptions({ chance, upTo, pick }) {
  const skipBare = (pod) =>
    getControllerOf(pod) ? api.makePodDeleteStatusOkay() : api.makePodDeleteStatusSkip();
  const apiLast = async (pod) => (
    await sleep(upTo(30)),
    api.makePodDeleteStatusOkayWithOrder(Number(pod.metadata.labels.app === 'api'))
  );
  const [filters, keepsPets] = pick(
    [[], false],
    [[apiLast], false],
    [[skipBare], true],
    [[api.podSelectorFilter('pod-template-hash')], true],
  );
  const surge = {
    when: pick('always', 'needed'),
    otherwise: pick('fail', 'evict'),
    maxPerWorkload: pick(1, 2),
    readyTimeoutMs: pick(2000, 8000),
  };
  const options = {
    filters,
    force: chance(0.95),
    ignoreMissing: true,
    timeoutMs: pick(1500, 15_000, 15_000),
    ...pick(
      {},
      {},
      { surge: chance(0.5) && surge, allowDowntime: pick('none', 'brief', 'lasting') },
      { surge: chance(0.5) && surge, allowDowntime: 'lasting', deleteAfterMs: pick(undefined, 0, 2000) },
    ),
    waitForReplacements: chance(0.2),
    rollback: chance(0.3),
  };
  const mustLeave = ({ metadata }) =>
    metadata.labels[SKIP] !== 'skip' && !(keepsPets && metadata.name.startsWith('pet-'));
  return { options, mustLeave };
}

/** The delay puts time between the check before the cordon and the evictions. */
function chooseDefaults({ pick }) {
  const options = { filters: [], timeoutMs: 15_000, leaveLoadBalancers: pick(undefined, { delayMs: 3000 }) };
  return { options, mustLeave: () => true };
}

async function drainInSteps(client, options) {
  for (;;) {
    const { done, report, error, requeueAfterMs } = await api.drainStep(client, NODE, {
      ...options,
      forMs: 1500,
    });
    if (error) throw error;
    if (done) return report;
    await sleep(requeueAfterMs);
  }
}

/** As a fleet drains each of its nodes: on watches of the whole cluster, which began earlier. */
async function drainOnSharedWatches(client, options) {
  return withDeadline({}, async (signal) => {
    const watches = new Watches(client, { signal, fleet: true });
    await Promise.all([watches.share(Pods, signal), watches.share(PodDisruptionBudgets, signal)]);
    return runDrain(client, NODE, options, { watches });
  });
}

/**
 * Plays one seeded drain. Resolves to how it ended, and the invariants that it broke. To show that the model finds
 * a fault, `tamper` may change the client and the options that the drain gets.
 */
export async function playCase(seed, { gatewayReason = 'GatewayNotFound', tamper = (_given) => {} } = {}) {
  startFakeTime();
  const dice = createDice(seed);
  const random = vi.spyOn(Math, 'random').mockImplementation(dice.next);
  const cluster = new Cluster();
  try {
    const isCalm = seed % 5 === 0;
    (isCalm ? populateWithLastPods : populate)(cluster, dice);
    const gatewayError = () =>
      new KubeError({ code: 404, reason: gatewayReason, message: 'default backend' });
    const odds = isCalm ? 0 : dice.pick(0, 0.05, 0.15, 0.3);
    const client = createScriptedClient(cluster, createScript(dice, odds, gatewayError));
    return await play(cluster, client, dice, { isCalm, isQuiet: odds === 0, tamper });
  } finally {
    cluster.stop();
    random.mockRestore();
    vi.useRealTimers();
  }
}

async function play(cluster, client, dice, { isCalm, isQuiet, tamper }) {
  const broken = new Set();
  const { options, mustLeave } = isCalm ? chooseDefaults(dice) : chooseOptions(dice);
  tamper({ cluster, client, options });
  const checkDowntime = watchDowntime(cluster, options, dice, isQuiet);
  const firstUid = cluster.node.metadata.uid;
  let cordonedGeneration = cluster.node.spec.unschedulable ? 0 : -1;
  cluster.listeners.add(() => cluster.node?.spec.unschedulable && (cordonedGeneration = cluster.generation));
  cluster.onRemoval = (pod) => {
    if (pod.spec.nodeName !== NODE || cluster.generationOf.get(pod.metadata.uid) > cordonedGeneration)
      broken.add('it evicted from a node that it had not cordoned');
    for (const invariant of checkDowntime(pod)) broken.add(invariant);
    const siblings = cluster
      .all('pods')
      .filter((one) => one !== pod && one.metadata.labels.app === pod.metadata.labels.app);
    const promisesNoGap = options.surge?.otherwise === 'fail' && options.deleteAfterMs === undefined;
    if (promisesNoGap && pod.metadata.annotations?.[SURGE] && !siblings.some(isReady))
      broken.add('it evicted a surged pod that had no Ready replacement');
  };
  if (!isCalm) disturb(cluster, dice);

  const stop = new AbortController();
  const inOneCall = (_client, given) => api.drainNode(client, NODE, given);
  const drainWith = dice.pick(inOneCall, inOneCall, drainInSteps, drainOnSharedWatches);
  if (drainWith !== drainInSteps && dice.chance(0.15))
    cluster.after(dice.upTo(3000), () => stop.abort('aborted'));
  const drain = drainWith(client, { ...options, signal: stop.signal });
  const checkSuccess = (report) => {
    if (report.nodeDeleted) {
      if (cluster.node?.metadata.uid === firstUid) broken.add('it reported a live node as deleted');
      return 'node deleted';
    }
    // No drain can know what happens after its last look at the node's pods.
    const lastLook = client.served.findLast(
      ({ verb, fieldSelector }) => verb === 'list' && fieldSelector?.['spec.nodeName'],
    ).version;
    const lastRemoval =
      client.served.findLast(({ verb }) => verb === 'evict' || verb === 'delete')?.version ?? 0;
    const atLastLook = new Map(
      cluster.history.slice(0, lastLook).map(({ object }) => [object.metadata.uid, object]),
    );
    const wasVisible = (pod) =>
      lastLook < lastRemoval ||
      (atLastLook.has(pod.metadata.uid) && mustLeave(atLastLook.get(pod.metadata.uid)));
    if (cluster.podsHere().some((pod) => mustLeave(pod) && wasVisible(pod)))
      broken.add('it resolved with a pod that must leave');
    return 'drained';
  };
  const outcome = await settle(
    drain.then(checkSuccess, (error) => {
      if (error !== 'aborted' && error.name !== 'DrainError') throw error;
      // A mistake in the code must not pass for one of the server's faults.
      if ([TypeError, ReferenceError, RangeError].some((Type) => error.cause instanceof Type))
        throw error.cause;
      return error.reason ?? error;
    }),
  );

  // Requests that were cut off may still land.
  await settle(sleep(1500));
  const isOut = ({ metadata }) => metadata.annotations?.[SURGE] && !metadata.deletionTimestamp;
  if (cluster.node?.metadata.uid === firstUid && cluster.podsHere().some(isOut))
    broken.add('it left a surged pod out');
  cluster.stop();
  if (vi.getTimerCount() > 0) broken.add('it left a timer running');
  return { outcome, broken: [...broken] };
}
