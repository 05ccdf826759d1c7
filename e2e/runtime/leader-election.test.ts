import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { ConfigMaps, Leases, Secrets, sleep } from '@keelson/core';
import { Informer, LeaderElector, LeadershipLostError, Manager } from '@keelson/runtime';
import { findBinaries } from '@keelson/testenv';
import { describe, expect, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { putValue, start, TIMINGS } from './fixtures.ts';

const env = useTestEnv();
const newLease = async () => ({ namespace: await createNamespace(env.client), name: 'lock' });
const specOf = async (key) => (await env.client.get(Leases, key)).spec;

/** A candidate whose work lasts until it is told to stop, and notes when it began and ended. */
function campaign(client, options, context) {
  const elector = new LeaderElector(client, { ...TIMINGS, ...options });
  const term = { from: Infinity, to: Infinity };
  const work = async ({ signal }) => {
    term.from = performance.now();
    await once(signal, 'abort');
    term.to = performance.now();
  };
  const running = start({ run: (options) => elector.run(work, options) }, context);
  return { elector, term, ...running, elected: () => context.expect.poll(() => elector.isLeader).toBe(true) };
}

function spawnUntilEnd(path, args, { onTestFinished }) {
  const child = spawn(path, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

describe.concurrent('leader election', () => {
  it('renews while a reconcile has more writes under way than there are connections', async (context) => {
    const { namespace, name } = await newLease();
    await putValue(env.client, namespace, 'a');
    const proxy = await proxyFor(env, context);
    const webhook = proxy.hold({ method: 'POST', path: '/secrets' });
    const manager = new Manager({
      client: proxy.client,
      namespace,
      leaderElection: { namespace, name },
      gracePeriodMs: 0,
    });
    const create = (signal) =>
      proxy.client.create(
        Secrets,
        { metadata: { namespace, generateName: 's-' } },
        { signal, timeoutMs: 100_000 },
      );
    manager.addController({
      name: 'flood',
      for: ConfigMaps,
      async reconcile(_, { signal }) {
        await Promise.all(Array.from({ length: 400 }, () => create(signal)));
      },
    });
    start(manager, context);
    await context.expect.poll(() => webhook.hits).toBe(100);
    proxy.clearRequests();
    const renewals = () => proxy.requests.filter(({ method, status }) => method === 'PUT' && status === 200);
    await context.expect.poll(() => renewals().length).toBeGreaterThan(1);
    expect([manager.isLeader, webhook.hits]).toEqual([true, 100]);
  });

  it('runs what needs no leadership on a standby, and until the controllers have stopped', async (context) => {
    const key = await newLease();
    await putValue(env.client, key.namespace, 'a');
    const rival = campaign(env.client, key, context);
    await rival.elected();
    const manager = new Manager({
      client: env.client,
      namespace: key.namespace,
      leaderElection: { ...TIMINGS, ...key },
    });
    const steps: string[] = [];
    const task = (name) => ({
      async run({ signal }) {
        steps.push(`${name} starts`);
        await once(signal, 'abort');
        if (name === 'leader') await env.client.list(ConfigMaps, key);
        steps.push(`${name} ends`);
      },
    });
    const informer = new Informer(env.client, ConfigMaps, { namespace: key.namespace });
    const shared = manager.informerFor(Secrets);
    manager.add(task('leader'));
    manager.add(task('replica'), { needsLeadership: false });
    manager.add(informer, { needsLeadership: false });
    const running = start(manager, context);
    expect(manager.isReady).toBe(false);
    await context.expect.poll(() => manager.isReady).toBe(true);
    expect([steps, informer.list().length, manager.isLeader]).toEqual([['replica starts'], 1, false]);
    expect(shared.hasStarted).toBe(false);
    await rival.stop();
    await context.expect.poll(() => steps).toHaveLength(2);
    expect(shared.hasSynced).toBe(true);
    await running.stop();
    expect(steps).toEqual(['replica starts', 'leader starts', 'leader ends', 'replica ends']);
  });

  it('leads only from current caches, though it read them as a standby', async (context) => {
    const key = await newLease();
    const { namespace } = key;
    await putValue(env.client, namespace, 'parent');
    const rival = campaign(env.client, key, context);
    await rival.elected();
    const proxy = await proxyFor(env, context);
    proxy.hold({ watch: true });
    const manager = new Manager({ client: proxy.client, namespace, leaderElection: { ...TIMINGS, ...key } });
    const children = async () => (await manager.cache.list(Secrets)).items.length;
    const seen: number[] = [];
    manager.addController({
      name: 'a',
      for: ConfigMaps,
      reconcile: async () => void seen.push(await children()),
    });
    start(manager, context);
    expect(await children()).toBe(0);
    await env.client.create(Secrets, { metadata: { namespace, generateName: 'child-' } });
    await rival.stop();
    await context.expect.poll(() => seen).toEqual([1]);
  });

  it('takes turns on one Lease with a real kube-scheduler', async (context) => {
    const key = await newLease();
    const binaries = await findBinaries({ scheduler: true });
    const startScheduler = async () => {
      const flags = {
        kubeconfig: env.kubeconfigPath,
        'secure-port': 0,
        'leader-elect-resource-namespace': key.namespace,
        'leader-elect-resource-name': key.name,
        'leader-elect-lease-duration': '6s',
        'leader-elect-renew-deadline': '5s',
        'leader-elect-retry-period': '250ms',
      };
      const child = spawnUntilEnd(
        binaries.scheduler,
        Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
        context,
      );
      let log = '';
      child.stderr.on('data', (text) => (log += text));
      await context.expect
        .poll(() => log, { timeout: 60_000 })
        .toMatch(/attempting to acquire leader lease/i);
      return child;
    };
    const schedulerLeads = () =>
      context.expect.poll(async () => (await specOf(key)).holderIdentity).toMatch(/_[\da-f-]{36}$/);
    const outlastLease = () => sleep(TIMINGS.leaseDurationMs + 1000);

    // It respects our renewals, and takes the lease that we release.
    const first = campaign(env.client, { ...key, identity: 'first' }, context);
    await first.elected();
    const scheduler = await startScheduler();
    await outlastLease();
    expect(await specOf(key)).toMatchObject({ holderIdentity: 'first', leaseTransitions: 0 });
    await first.stop();
    await schedulerLeads();

    // We respect its renewals, and take the lease that it leaves by dying.
    const proxy = await proxyFor(env, context);
    const second = campaign(proxy.client, { ...key, identity: 'second' }, context);
    await outlastLease();
    expect(second.term.from).toBe(Infinity);
    scheduler.kill('SIGKILL');
    await Promise.all([second.elected(), once(scheduler, 'exit')]);
    expect(await specOf(key)).toMatchObject({ holderIdentity: 'second', leaseTransitions: 2 });

    // Cut off, we have stopped by the time it takes over.
    await startScheduler();
    proxy.freeze();
    await schedulerLeads();
    expect(second.term.to).toBeLessThan(Infinity);
    await expect(second.done).rejects.toThrow(LeadershipLostError);
  });

  it('hands over within 5 s of a clean stop, with the default timings and the documented rights', async (context) => {
    const key = await newLease();
    const rules = [
      { apiGroups: ['coordination.k8s.io'], resources: ['leases'], verbs: ['get', 'create', 'update'] },
    ];
    const { client } = await env.createUser({ namespace: key.namespace, rules });
    const defaults = {
      ...key,
      leaseDurationMs: undefined,
      renewDeadlineMs: undefined,
      retryPeriodMs: undefined,
    };
    const candidates = [1, 2, 3].map(() => campaign(client, defaults, context));
    const leaders = () => candidates.filter(({ elector }) => elector.isLeader);
    await context.expect.poll(leaders).toHaveLength(1);
    const [first] = leaders();
    await first.stop();
    const stoppedAt = performance.now();
    await context.expect.poll(leaders).toHaveLength(1);
    expect(leaders()[0].term.from).toBeGreaterThan(first.term.to);
    expect(leaders()[0].term.from - stoppedAt).toBeLessThan(5000);
  });

  it.for([-1, 1])('waits out a lease whatever its holder’s clock says (%i day)', async (days, context) => {
    const key = await newLease();
    const renewTime = new Date(Date.now() + days * 86_400_000);
    await env.client.create(Leases, {
      metadata: key,
      spec: { holderIdentity: 'same', leaseDurationSeconds: 2, renewTime },
    });
    const startedAt = performance.now();
    const candidate = campaign(env.client, { ...key, identity: 'same' }, context);
    await candidate.elected();
    expect(candidate.term.from - startedAt).toBeGreaterThanOrEqual(2000);
  });

  it('keeps its one leader through lost replies, a hung connection and a deleted Lease', async (context) => {
    const key = await newLease();
    const [proxy, standbyProxy] = [await proxyFor(env, context), await proxyFor(env, context)];
    proxy.loseReply({ method: 'POST', times: 1 });
    const leader = campaign(proxy.client, key, context);
    await leader.elected();
    const standby = campaign(standbyProxy.client, key, context);
    const renewed = async () => {
      const { renewTime } = await specOf(key);
      await context.expect.poll(async () => (await specOf(key)).renewTime).not.toEqual(renewTime);
    };
    await proxy.loseReply({ method: 'PUT', times: 1 }).arrived;
    await renewed();
    await renewed();
    await proxy.hold({ method: 'PUT', times: 1 }).arrived;
    await renewed();

    const recreation = proxy.hold({ method: 'POST' });
    await env.client.delete(Leases, key);
    await context.expect.poll(() => standbyProxy.requests.some(({ status }) => status === 404)).toBe(true);
    recreation.release();
    await context.expect.poll(() => specOf(key)).toMatchObject({ holderIdentity: leader.elector.identity });
    expect([leader.term.to, standby.term.from]).toEqual([Infinity, Infinity]);
  });

  it('steps down when the Lease names another holder, and leaves it so', async (context) => {
    const key = await newLease();
    const leader = campaign(env.client, key, context);
    await leader.elected();
    await env.client.patch(Leases, key, { type: 'merge', body: { spec: { holderIdentity: 'other' } } });
    await expect(leader.done).rejects.toThrow('another candidate has taken it');
    expect((await specOf(key)).holderIdentity).toBe('other');
  });

  it('names a missing permission and bad timings', async (context) => {
    const key = await newLease();
    expect(() => new LeaderElector(env.client, { ...key, leaseDurationMs: 5000 })).toThrow(
      'renewDeadlineMs < leaseDurationMs',
    );
    const { done } = campaign((await env.createUser()).client, key, context);
    await expect(done).rejects.toThrow('Grant "get", "create" and "update" on leases');
  });
});

describe.concurrent('managers that share a Lease', () => {
  async function startPair(context, reconcile) {
    const key = await newLease();
    await putValue(env.client, key.namespace, 'a');
    const [replicas, steps] = [[], []];
    for (const name of ['leader', 'standby']) {
      const proxy = await proxyFor(env, context);
      const manager = new Manager({
        client: proxy.client,
        namespace: key.namespace,
        leaderElection: { ...key, ...TIMINGS },
      });
      manager.addController({
        name,
        for: ConfigMaps,
        async reconcile(_, { signal }) {
          steps.push(`${name} starts`);
          if (name === 'leader') await reconcile(signal).finally(() => steps.push('leader ends'));
        },
      });
      replicas.push({ proxy, manager, ...start(manager, context) });
      await context.expect.poll(() => steps).toEqual(['leader starts']);
    }
    return { leader: replicas[0], standby: replicas[1], steps };
  }

  it('abort all reconciles of a leader that is cut off before the standby starts', async (context) => {
    const { leader, standby, steps } = await startPair(context, (signal) => sleep(Infinity, { signal }));
    const statusOf = ({ manager }) =>
      manager.registry.getSingleMetricAsString('leader_election_master_status');
    expect(await statusOf(leader)).toContain('{name="lock"} 1');
    expect(await statusOf(standby)).toContain('{name="lock"} 0');
    expect([standby.manager.isReady, standby.proxy.openWatches]).toEqual([true, []]);
    leader.proxy.freeze();
    await expect(leader.done).rejects.toThrow(LeadershipLostError);
    await context.expect.poll(() => steps).toEqual(['leader starts', 'leader ends', 'standby starts']);
  });

  it('keep the lease while a reconcile finishes after a stop', async (context) => {
    const gate = Promise.withResolvers<void>();
    const { leader, steps } = await startPair(context, () => gate.promise);
    const stopped = leader.stop();
    await sleep(TIMINGS.leaseDurationMs + 1000);
    gate.resolve();
    await stopped;
    await context.expect.poll(() => steps).toEqual(['leader starts', 'leader ends', 'standby starts']);
  });

  it('go on after kill -9 of the leader, never both at once, and exit by themselves on SIGTERM', async (context) => {
    const { namespace } = await newLease();
    await putValue(env.client, namespace, 'a');
    const replicas = [1, 2].map(() => {
      const child = spawnUntilEnd(
        process.execPath,
        [`${import.meta.dirname}/replica.ts`, env.kubeconfigPath, namespace],
        context,
      );
      const ticks = [];
      createInterface(child.stdout).on('line', (line) => ticks.push(JSON.parse(line)));
      return { child, ticks };
    });
    await context.expect
      .poll(() => replicas.some(({ ticks }) => ticks.length > 50), { timeout: 60_000 })
      .toBe(true);
    const [leader, standby] = replicas.toSorted((a, b) => b.ticks.length - a.ticks.length);
    leader.child.kill('SIGKILL');
    for (const name of 'ab') await putValue(env.client, namespace, name, '2');
    await context.expect
      .poll(() => new Set(standby.ticks.map(({ name, value }) => name + value)))
      .toEqual(new Set(['a2', 'b2']));
    expect(standby.ticks[0].at).toBeGreaterThan(leader.ticks.at(-1).at);
    standby.child.kill('SIGTERM');
    expect(await once(standby.child, 'exit')).toEqual([0, null]);
  });
});
