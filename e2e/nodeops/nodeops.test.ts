import { randomUUID } from 'node:crypto';
import { cloneObject, createClient, findCondition, isConflict, metadataOf, Nodes } from '@keelson/core';
import {
  addOrUpdateCondition,
  addOrUpdateConditionsOnNode,
  addOrUpdateTaintOnNode,
  getNodeCondition,
  nodeBackoff,
  patchNodeTaints,
  removeConditionFromNode,
  removeTaintOffNode,
  updateNodeConditions,
  updateNodeTaints,
} from '@keelson/nodeops';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { useTestEnv } from '../support/test-env.ts';

const env = useTestEnv();
const LONG_AGO = new Date('2024-01-01T00:00:00Z');
const taint = (key, more = {}) => ({ key, effect: 'NoSchedule', ...more });
const condition = (type, more = {}) => ({ type, status: 'True', ...more });
const withTaints = (node, taints) => ({ ...node, spec: { ...node.spec, taints } });

/** A node of its own, reached through a proxy by a user with only the given rights. */
async function setUp(
  context,
  { taints = [], conditions = [], verbs = ['get', 'patch'], resource = 'nodes' } = {},
) {
  const name = `node-${randomUUID()}`;
  const node = await env.client.create(Nodes, {
    metadata: { name },
    spec: { taints },
    status: { conditions },
  });
  const rules = [
    { apiGroups: [''], resources: ['nodes'], verbs: ['get'] },
    { apiGroups: [''], resources: [resource], verbs },
  ];
  const proxy = await proxyFor(await env.createUser({ rules }), context);
  return {
    name,
    node,
    proxy,
    client: proxy.client,
    read: () => env.client.get(Nodes, { name }),
    writes: () => proxy.requests.filter(({ method }) => method !== 'GET'),
  };
}

it('stores a taint and a condition from each of 30 distant clients', async (context) => {
  const { name, proxy, read, writes } = await setUp(context, { resource: '*' });
  proxy.delay({}, 50);
  const ids = Array.from({ length: 30 }, (_, index) => `writer-${index}`);
  await Promise.all(
    ids.map((id) => {
      const client = createClient(proxy.kubeConfig);
      return Promise.all([
        addOrUpdateTaintOnNode(client, name, taint(id)),
        addOrUpdateConditionsOnNode(client, name, condition(id)),
      ]);
    }),
  );
  const { spec, status } = await read();
  expect(spec.taints.map(({ key }) => key).sort()).toEqual(ids.toSorted());
  expect(status.conditions.map(({ type }) => type).sort()).toEqual(ids.toSorted());
  expect(writes().filter((write) => write.status === 409).length).toBeGreaterThan(0);
  const statusWrites = writes().filter(({ path }) => path.endsWith('/status'));
  expect(statusWrites.map((write) => write.status)).toEqual(ids.map(() => 200));
});

describe.concurrent('taints', () => {
  it('keeps a taint that is added while another is being removed', async (context) => {
    const { name, proxy, client, read } = await setUp(context, { taints: [taint('a')] });
    const hold = proxy.hold({ method: 'PATCH' });
    const removal = removeTaintOffNode(client, name, taint('a'));
    await hold.arrived;
    await addOrUpdateTaintOnNode(env.client, name, taint('b'));
    hold.release();
    expect((await removal).changed).toBe(true);
    expect((await read()).spec.taints).toEqual([taint('b')]);
  });

  it('keeps one entry per key and effect, and writes only what is new', async (context) => {
    const { name, client, read, writes } = await setUp(context);
    const first = taint('a', { value: '', timeAdded: new Date(LONG_AGO.getTime() + 123) });
    const steps = [first, first, taint('a'), taint('a', { value: 'v' }), taint('a', { effect: 'NoExecute' })];
    const changes = [];
    for (const step of steps) changes.push((await addOrUpdateTaintOnNode(client, name, step)).changed);
    expect(changes).toEqual([true, false, false, true, true]);
    expect((await removeTaintOffNode(client, name, taint('absent'))).changed).toBe(false);
    expect(writes()).toHaveLength(3);
    expect((await read()).spec.taints).toEqual([
      taint('a', { value: 'v', timeAdded: LONG_AGO }),
      taint('a', { effect: 'NoExecute' }),
    ]);
  });

  it('adds and removes several in one write each, down to none', async (context) => {
    const { name, client, writes } = await setUp(context);
    const taints = [taint('a'), taint('b'), taint('a', { value: 'last' })];
    const { node } = await addOrUpdateTaintOnNode(client, name, taints);
    expect(node.spec.taints).toEqual([taints[2], taints[1]]);
    expect((await removeTaintOffNode(client, name, taints, { node })).node.spec.taints).toBeUndefined();
    expect(writes()).toHaveLength(2);
  });

  it('removes a taint that the given node is too old to show', async (context) => {
    const { name, node, client, read } = await setUp(context);
    await addOrUpdateTaintOnNode(client, name, taint('a'));
    expect((await removeTaintOffNode(client, name, taint('a'), { node })).changed).toBe(true);
    expect((await read()).spec.taints).toBeUndefined();
  });

  it('refuses a shallow copy whose edit also changed the old node', async (context) => {
    const { name, client, read, writes } = await setUp(context, { taints: [taint('a')] });
    for (const [copy, edit] of [
      [(old) => ({ ...old }), (spec) => (spec.taints = [])],
      [(old) => withTaints(old, old.spec.taints), (spec) => spec.taints.push(taint('b'))],
      [(old) => withTaints(old, [...old.spec.taints]), (spec) => (spec.taints[0].value = 'new')],
    ]) {
      const old = await read();
      const next = copy(old);
      expect((await patchNodeTaints(client, name, old, next)).changed).toBe(false);
      edit(next.spec);
      for (const write of [patchNodeTaints, updateNodeTaints])
        await expect(write(client, name, old, next)).rejects.toThrow('structuredClone');
    }
    expect(writes()).toEqual([]);
  });

  it('refuses a node that was trimmed of its taints, but not one that kept them', async (context) => {
    const { name, node, read } = await setUp(context, { taints: [taint('theirs')] });
    const slim = await env.client.get(metadataOf(Nodes), { name });
    for (const replace of [patchNodeTaints, updateNodeTaints])
      await expect(replace(env.client, name, slim, withTaints(slim, [taint('a')]))).rejects.toThrow(
        'trimmed',
      );
    const kept = withTaints(slim, node.spec.taints);
    await patchNodeTaints(env.client, name, kept, withTaints(slim, [...node.spec.taints, taint('a')]));
    expect((await read()).spec.taints).toEqual([...node.spec.taints, taint('a')]);
  });

  it('reports a change whose reply was lost, and does not write it again', async (context) => {
    const { name, proxy, client, writes } = await setUp(context);
    proxy.loseReply({ method: 'PATCH' });
    const added = await addOrUpdateTaintOnNode(client, name, taint('a'));
    expect(added).toMatchObject({ changed: true, node: { spec: { taints: [taint('a')] } } });
    expect((await removeTaintOffNode(client, name, taint('a'))).changed).toBe(true);
    expect(writes().map(({ status }) => status)).toEqual([200, 200]);
  });

  it("gives up after five conflicts with Go's backoff, and at once on a refusal", async (context) => {
    const { name, proxy, client, writes } = await setUp(context, { verbs: ['get'] });
    proxy.fail({ method: 'PATCH', times: 5 }, { status: 409 });
    const add = (options) => addOrUpdateTaintOnNode(client, name, taint('a'), options);
    await expect(add({ backoff: nodeBackoff })).rejects.toSatisfy(isConflict);
    await expect(add()).rejects.toMatchObject({ code: 403 });
    expect(writes()).toHaveLength(6);
    await expect(removeTaintOffNode(client, 'gone', taint('a'))).rejects.toMatchObject({ code: 404 });
  });

  it("rejects with the signal's reason", async (context) => {
    const { name, proxy, client } = await setUp(context);
    const controller = new AbortController();
    void proxy.hold({ method: 'PATCH' }).arrived.then(() => controller.abort('enough'));
    await expect(addOrUpdateTaintOnNode(client, name, taint('a'), controller)).rejects.toBe('enough');
  });
});

describe.concurrent.each([
  ['patchNodeTaints', patchNodeTaints, 'patch'],
  ['updateNodeTaints', updateNodeTaints, 'update'],
])('%s', (_name, replace, verb) => {
  const write = { when: ({ method }) => method !== 'GET', times: 1 };

  it('changes the taints and nothing else', async (context) => {
    const { name, client, read } = await setUp(context, { taints: [taint('a')], verbs: [verb] });
    const labelled = { metadata: { labels: { kept: 'yes' } } };
    const oldNode = await env.client.patch(Nodes, { name }, { type: 'merge', body: labelled });
    delete oldNode.metadata.labels;
    await replace(client, name, oldNode, { spec: { taints: [taint('b')], unschedulable: true } });
    const { metadata, spec } = await read();
    expect([metadata.labels, spec]).toEqual([{ kept: 'yes' }, { taints: [taint('b')] }]);
  });

  it("rejects with a conflict rather than lose another writer's taint", async (context) => {
    const { name, node, proxy, client, read } = await setUp(context, { verbs: [verb] });
    await addOrUpdateTaintOnNode(env.client, name, taint('theirs'));
    const attempt = () => replace(client, name, node, withTaints(node, [taint('ours')]));
    await expect(attempt()).rejects.toSatisfy(isConflict);
    proxy.loseReply(write);
    await expect(attempt()).rejects.toSatisfy(isConflict);
    expect((await read()).spec.taints).toEqual([taint('theirs')]);
  });

  it('recognises its own write after a lost reply', async (context) => {
    const { name, node, proxy, client } = await setUp(context, { taints: [taint('a')], verbs: [verb] });
    const loss = proxy.loseReply(write);
    const result = await replace(client, name, node, withTaints(node, [taint('b')]));
    expect([loss.hits, result.changed, result.node.spec.taints]).toEqual([1, true, [taint('b')]]);
  });
});

describe.concurrent('conditions', () => {
  const resource = 'nodes/status';
  const aged = { lastHeartbeatTime: LONG_AGO, lastTransitionTime: LONG_AGO };

  it('survive two other writers who read the same node', async (context) => {
    const { name, proxy, client, read } = await setUp(context, {
      resource,
      conditions: [condition('Ready')],
    });
    const hold = proxy.hold({ method: 'PATCH' });
    const wanted = [condition('A'), condition('B'), condition('Ready', { status: 'False' })];
    const writing = Promise.all(wanted.map((one) => addOrUpdateConditionsOnNode(client, name, one)));
    await context.expect.poll(() => hold.hits).toBe(3);
    hold.release();
    await writing;
    const node = await read();
    expect(wanted.map(({ type }) => findCondition(node, type))).toMatchObject(wanted);
  });

  it('move their transition time only with status or reason, and are not written twice', async (context) => {
    const { name, client, writes } = await setUp(context, { resource });
    const set = async (more) => {
      const { node, changed } = await addOrUpdateConditionsOnNode(client, name, condition('A', more));
      const { lastHeartbeatTime, lastTransitionTime } = findCondition(node, 'A');
      return { changed, beat: lastHeartbeatTime > LONG_AGO, moved: lastTransitionTime > LONG_AGO };
    };
    expect(await set(aged)).toEqual({ changed: true, beat: false, moved: false });
    expect(await set({})).toEqual({ changed: false, beat: false, moved: false });
    expect(await set({ lastTransitionTime: new Date() })).toEqual({
      changed: false,
      beat: false,
      moved: false,
    });
    expect(writes()).toHaveLength(1);
    expect(await set({ lastHeartbeatTime: new Date() })).toEqual({ changed: true, beat: true, moved: false });
    expect(await set({ message: 'news' })).toEqual({ changed: true, beat: true, moved: false });
    expect(await set({ status: 'False' })).toEqual({ changed: true, beat: true, moved: true });
    expect(await set({ status: 'False', reason: 'A', ...aged })).toMatchObject({ moved: false });
    expect(await set({ status: 'False', reason: 'B', ...aged })).toMatchObject({ moved: true });
  });

  it('keep no stale reason or message', async (context) => {
    const conditions = [condition('A', { reason: 'Old', message: 'old' })];
    const { name, client } = await setUp(context, { resource, conditions });
    await addOrUpdateConditionsOnNode(client, name, condition('A', { status: 'False' }));
    const times = { lastHeartbeatTime: expect.any(Date), lastTransitionTime: expect.any(Date) };
    expect(await getNodeCondition(client, name, 'A')).toEqual({ type: 'A', status: 'False', ...times });
  });

  it('are set and removed once each, though every reply is lost', async (context) => {
    const { name, proxy, client, writes } = await setUp(context, {
      resource,
      conditions: [condition('Ready')],
    });
    proxy.loseReply({ method: 'PATCH' });
    expect((await addOrUpdateConditionsOnNode(client, name, [condition('A'), condition('B')])).changed).toBe(
      true,
    );
    expect((await removeConditionFromNode(client, name, 'A')).changed).toBe(true);
    const { node, changed } = await removeConditionFromNode(client, name, 'A');
    expect([changed, writes().length]).toEqual([false, 2]);
    expect(node.status.conditions.map(({ type }) => type).sort()).toEqual(['B', 'Ready']);
    expect(await getNodeCondition(client, name, 'A')).toBeUndefined();
  });

  it('are updated from a stale node by their difference alone', async (context) => {
    const conditions = ['Ready', 'Dropped', 'Flipped'].map((type) => condition(type, aged));
    const { name, node, proxy, client } = await setUp(context, { resource, conditions });
    await addOrUpdateConditionsOnNode(env.client, name, [
      condition('Ready', { status: 'False' }),
      condition('Theirs'),
    ]);
    const newNode = addOrUpdateCondition(cloneObject(node), condition('Added'));
    newNode.status.conditions = newNode.status.conditions.filter(({ type }) => type !== 'Dropped');
    findCondition(newNode, 'Flipped').status = 'False';
    proxy.loseReply({ method: 'PATCH', times: 1 });

    const stored = (await updateNodeConditions(client, name, node, newNode)).node;
    const statuses = Object.fromEntries(stored.status.conditions.map(({ type, status }) => [type, status]));
    expect(statuses).toEqual({ Ready: 'False', Theirs: 'True', Added: 'True', Flipped: 'False' });
    expect(findCondition(stored, 'Flipped').lastTransitionTime).not.toEqual(LONG_AGO);
  });

  it('are not carried over to a recreated node', async (context) => {
    const { name, node, client, read } = await setUp(context, { resource });
    await env.client.delete(Nodes, { name });
    await env.client.create(Nodes, { metadata: { name } });
    const newNode = addOrUpdateCondition(node, condition('A'));
    await expect(updateNodeConditions(client, name, node, newNode)).rejects.toMatchObject({ code: 422 });
    expect((await read()).status.conditions).toBeUndefined();
  });
});
