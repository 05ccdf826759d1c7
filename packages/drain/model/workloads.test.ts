import { KubeError } from '@keelson/core';
import { describe, expect, it } from 'vitest';
import { checkMove, drainNode, drainStep, moveStep } from '../src/index.ts';
import { Watches } from '../src/live/watches.ts';
import { runDrain } from '../src/node/run-drain.ts';
import { Settler } from '../src/workloads/settler.ts';
import { Workloads } from '../src/workloads/workloads.ts';
import { isReady, NODE } from './cluster.ts';
import { settle } from './fake-time.ts';
import { setUp, statesOf } from './fixtures.ts';
import { forbidden } from './scripted-client.ts';

const RECREATE = { strategy: { type: 'Recreate' } };
const failureOf = (promise) => settle(promise.catch((error) => error));

describe('a last Ready pod', () => {
  it('stays if the replacement of its sibling never becomes Ready', async () => {
    const { cluster, client, elapsedMs } = setUp();
    cluster.startMs = Infinity;
    cluster.addDeployment('web', [NODE, NODE], RECREATE);
    const { report } = await failureOf(drainNode(client, NODE));
    expect(statesOf(report)).toEqual({ 'web-0': 'evicted', 'web-1': 'refused' });
    expect([report.pods[1].downtimeCause, Math.floor(elapsedMs() / 10_000)]).toEqual(['not-available', 30]);
  });

  it('waits for its sibling across steps', async () => {
    const { cluster, client } = setUp();
    cluster.startMs = 12_000;
    cluster.addDeployment('web', [NODE, NODE], RECREATE);
    const ready = [];
    cluster.onRemoval = () => ready.push(cluster.all('pods').filter(isReady).length);
    while (!(await settle(drainStep(client, NODE))).done);
    expect(ready).toEqual([2, 2]);
  });

  it('does not wait for a sibling that a webhook holds until this pod has gone', async () => {
    const error = new KubeError({ code: 429, message: 'admission webhook "leader" denied the request' });
    const { cluster, client } = setUp(({ verb, name }) =>
      verb === 'evict' && name === 'web-0' && cluster.find('pods', 'web-1') ? { error } : undefined,
    );
    cluster.addDeployment('web', [NODE, NODE], RECREATE);
    expect(await settle(drainNode(client, NODE))).toMatchObject({ drained: true, outages: [] });
  });

  it('with no room is deleted at the deadline, and not before', async () => {
    const { cluster, client, elapsedMs } = setUp();
    cluster.addDeployment('web', [NODE], RECREATE);
    cluster.setRoom(false);
    const report = await settle(drainNode(client, NODE, { deleteAfterMs: 60_000 }));
    expect(report).toMatchObject({ pods: [{ state: 'deleted' }], outages: [{ name: 'web', isOver: false }] });
    expect(Math.floor(elapsedMs() / 1000)).toBe(60);
  });

  it.each([
    ['is being removed', { spec: { taints: [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }] } }],
    [
      'another drain has cordoned',
      { metadata: { annotations: { 'drain.keelson.dev/cordoned': 'true' } }, spec: { unschedulable: true } },
    ],
  ])('is one whose sibling is on a node that %s', async (_title, marks) => {
    const { cluster, client } = setUp();
    cluster.addNode('doomed');
    cluster.merge('nodes', 'doomed', marks);
    cluster.addDeployment('web', [NODE, 'doomed']);
    expect((await settle(drainNode(client, NODE))).pods).toMatchObject([{ surged: true }]);
  });

  it('leaves in one step, although reading the cluster takes longer than that', async () => {
    const { cluster, client } = setUp(({ verb, plural }) => ({
      replyMs: verb === 'list' && plural === 'resourcequotas' ? 8000 : 0,
    }));
    cluster.addDeployment('web', [NODE], RECREATE);
    expect((await settle(drainStep(client, NODE))).done).toBe(true);
  });

  it('leaves with a warning if the server may not be asked about its replacement', async () => {
    const { cluster, client } = setUp((request) =>
      request.verb === 'create' ? { error: forbidden(request) } : undefined,
    );
    cluster.addDeployment('web', [NODE], RECREATE);
    expect((await settle(drainNode(client, NODE))).warnings).toEqual([
      expect.stringContaining('permission to create pods'),
    ]);
  });

  it('stays, with nothing written, without the right to look for its place', async () => {
    const { cluster, client, count } = setUp((request) =>
      request.plural === 'resourcequotas' ? { error: forbidden(request) } : undefined,
    );
    cluster.addDeployment('web', [NODE], RECREATE);
    expect((await failureOf(drainNode(client, NODE))).message).toContain(
      'cannot list resource "resourcequotas"',
    );
    expect(count('patch', 'nodes')).toBe(0);
  });

  it.each(['never', true, () => undefined, async () => 'short'])(
    'is not touched with allowDowntime %s',
    async (allowDowntime) => {
      const { cluster, client, count } = setUp();
      cluster.addDeployment('web', [NODE]);
      expect((await failureOf(drainNode(client, NODE, { allowDowntime }))).message).toContain(
        'allowDowntime must be',
      );
      expect(count('patch', 'nodes')).toBe(0);
    },
  );
});

it('a roll lists a workload with a pod on every node a few times, and not once for each node', async () => {
  const { cluster, client } = setUp();
  const names = Array.from({ length: 60 }, (_, index) => `node-${index}`);
  for (const name of names) cluster.addNode(name);
  cluster.addDeployment('web', names);
  const stop = new AbortController();
  const watches = new Watches(client, { signal: stop.signal, fleet: true });
  const workloads = new Workloads(client, watches);
  const settler = new Settler(client, workloads, 60_000, true);
  const fewest = [];
  const roll = async () => {
    for (const name of names) {
      await settler.takeBaselines(name, stop.signal);
      await runDrain(client, name, {}, { watches, workloads });
      await settler.settle(name, () => {}, stop.signal);
      settler.forget(name);
      fewest.push(cluster.all('pods').filter(isReady).length);
    }
  };
  await settle(roll());
  stop.abort();
  expect(Math.min(...fewest)).toBe(60);
  const lists = client.served.filter(
    ({ verb, plural, fieldSelector }) => verb === 'list' && plural === 'pods' && !fieldSelector,
  );
  expect(lists.length).toBeLessThanOrEqual(5);
});

describe('moveStep', () => {
  const key = (name) => ({ namespace: 'shop', name });

  it('surges one pod of a workload at a time, and evicts one that needs no surge at once', async () => {
    const { cluster, client } = setUp();
    cluster.startMs = 3000;
    cluster.addDeployment('web', [NODE, NODE]);
    cluster.addDeployment('api', [NODE, 'spare']);
    expect(await settle(checkMove(client, key('api-0')))).toMatchObject({
      needsSurge: false,
      noSurge: { code: 'not-needed' },
    });
    const messages = [];
    for (const name of ['web-0', 'web-1', 'api-0'])
      messages.push((await settle(moveStep(client, key(name)))).message);
    expect(messages).toEqual([
      'Pod shop/web-0 waits for its replacement.',
      'Pod shop/web-1 waits for the surge of a sibling.',
      'Pod shop/api-0 was evicted.',
    ]);
  });

  it('leaves a new pod of the same name alone, and rejects what names no pod', async () => {
    const { cluster, client, count } = setUp();
    cluster.addDeployment('web', [NODE, 'spare']);
    expect((await settle(moveStep(client, { ...key('web-0'), uid: 'older' }))).done).toBe(true);
    expect(count('evict')).toBe(0);
    for (const pod of [undefined, 'web-0', {}, { name: 'web-0' }])
      await expect(moveStep(client, pod)).rejects.toThrow('pod must be');
  });
});
