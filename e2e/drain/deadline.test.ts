import { uncordonNode } from '@keelson/drain';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { until } from '../support/until.ts';
import { statesOf, useStages } from './stage.ts';

const { env, createStage } = useStages();
const STARTED_AT = 'drain.keelson.dev/started-at';
const HOUR_MS = 3_600_000;

describe.concurrent('deleteAfterMs', () => {
  it('records the bypass even if the reply to the delete is lost', async (context) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const proxy = await proxyFor(env, context);
    // With the watch held, only the repeated delete can tell that the pod is gone.
    proxy.hold({ path: /\/pods$/, watch: true });
    proxy.loseReply({ method: 'DELETE', times: 1 });
    const report = await stage.drain({ via: proxy.client, deleteAfterMs: 0, gracePeriodSeconds: 0 }).done;
    context
      .expect(report.pods)
      .toMatchObject([{ state: 'deleted', bypassedBudgets: [`${stage.namespace}/db`] }]);
  });

  it('deletes an unready pod on an unreachable node only when asked, and records the bypass', async ({
    expect,
  }) => {
    const stage = await createStage();
    await stage.addPod('db', { labels: { app: 'db' } });
    await stage.markReady('db', false);
    await stage.sim.setReady(stage.node, 'unknown');
    await stage.addBudget('db', { minAvailable: 1 }, 0);
    const budgets = [`${stage.namespace}/db`];
    const polite = stage.drain({ unreachable: 'abandon' });
    expect(await polite.reaches('db', 'blocked')).toMatchObject({ budgets });
    await polite.cancel();
    const report = await stage.drain({ unreachable: 'abandon', deleteAfterMs: 0 }).done;
    expect(report.pods).toMatchObject([{ state: 'unconfirmed', bypassedBudgets: budgets }]);
    expect((await stage.getPod('db')).metadata.deletionTimestamp).toBeInstanceOf(Date);
  });

  it('says so when it cannot tell which budgets it bypassed', async (context) => {
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const proxy = await proxyFor(env, context);
    proxy.fail({ path: '/poddisruptionbudgets' }, { status: 403 });
    context.expect(await stage.drain({ via: proxy.client, deleteAfterMs: 0 }).done).toMatchObject({
      pods: [{ state: 'deleted' }],
      warnings: [
        context.expect.stringContaining(`could not list the budgets of namespace ${stage.namespace}`),
      ],
    });
  });

  it('counts from the first start, across a restart', async (context) => {
    const { expect } = context;
    const stage = await createStage();
    await stage.addBlockedPod('db');
    const first = stage.drain({ deleteAfterMs: HOUR_MS });
    await first.reaches('db', 'blocked');
    await first.cancel();
    const startedAt = (await stage.getNode()).metadata.annotations[STARTED_AT];
    const second = stage.drain({ deleteAfterMs: HOUR_MS });
    await second.reaches('db', 'blocked');
    await second.cancel();
    expect((await stage.getNode()).metadata.annotations[STARTED_AT]).toBe(startedAt);

    // As if the first start had been all but three seconds of the hour ago. A reset clock would outlast the test.
    const dueAt = Date.now() + 3000;
    await stage.patchNode({
      metadata: { annotations: { [STARTED_AT]: new Date(dueAt - HOUR_MS).toISOString() } },
    });
    let deletedAt;
    const via = {
      ...env.client,
      delete: (...call) => ((deletedAt = Date.now()), env.client.delete(...call)),
    };
    const report = await stage.drain({ via, deleteAfterMs: HOUR_MS }).done;
    expect(deletedAt).toBeGreaterThanOrEqual(dueAt - 20);
    expect(report.pods).toMatchObject([{ state: 'deleted', bypassedBudgets: [`${stage.namespace}/db`] }]);
    expect((await stage.getNode()).metadata.annotations).not.toHaveProperty([STARTED_AT]);
  });

  it.for([false, true])(
    'ignores a start time left from an earlier drain (cordoned since: %s)',
    async (isCordoned, { expect }) => {
      const stage = await createStage();
      await stage.addBlockedPod('db');
      await stage.patchNode({ metadata: { annotations: { [STARTED_AT]: '2020-01-01T00:00:00Z' } } });
      if (isCordoned) await stage.cordonByHand();
      const drain = stage.drain({ deleteAfterMs: HOUR_MS });
      await drain.reaches('db', 'blocked');
      expect(statesOf(await drain.cancel())).toEqual({ db: 'blocked' });
    },
  );
});

describe.concurrent("deleteAfterMs under the caller's own cordon", () => {
  /** managedFields times are whole seconds, so this writes until the cordon's entry is later than the start. */
  async function startThenAnnotate(stage) {
    await stage.addBlockedPod('db');
    await stage.cordonByHand();
    const startedAt = await startTimeOfDrain(stage);
    await until(async () => {
      const { metadata } = await stage.patchNode({ metadata: { annotations: { note: String(Date.now()) } } });
      return metadata.managedFields.some(
        ({ fieldsV1, time }) => fieldsV1['f:spec']?.['f:unschedulable'] && time > new Date(startedAt),
      );
    });
    return startedAt;
  }

  async function startTimeOfDrain(stage) {
    const drain = stage.drain({ deleteAfterMs: HOUR_MS });
    await drain.reaches('db', 'blocked');
    await drain.cancel();
    return (await stage.getNode()).metadata.annotations[STARTED_AT];
  }

  it('keeps its start although the caller writes to the node, and leaves the cordon theirs', async ({
    expect,
  }) => {
    const stage = await createStage();
    const startedAt = await startThenAnnotate(stage);
    expect(await startTimeOfDrain(stage)).toBe(startedAt);
    const { node } = await uncordonNode(env.client, stage.node);
    expect([node.spec.unschedulable, node.metadata.annotations[STARTED_AT]]).toEqual([true, undefined]);
  });

  it('starts again after an uncordon and a new cordon', async ({ expect }) => {
    const stage = await createStage();
    const startedAt = await startThenAnnotate(stage);
    await stage.patchNode({ spec: { unschedulable: null } });
    await stage.cordonByHand();
    expect((await startTimeOfDrain(stage)) > startedAt).toBe(true);
  });
});
