import { expect, it, onTestFinished } from 'vitest';
import { Kubelet } from './kubelet.ts';

// The server first stores a grace period of 0 and then removes the pod, and it can stop in between.
it('repeats a delete that the server left half done', async () => {
  const podWith = (deletionGracePeriodSeconds) => ({
    metadata: {
      namespace: 'default',
      name: 'web',
      uid: 'web',
      deletionTimestamp: new Date(),
      deletionGracePeriodSeconds,
    },
    spec: { nodeName: 'worker' },
    status: { phase: 'Succeeded' },
  });
  let deletes = 0;
  const client = {
    get: async () => podWith(0),
    async delete() {
      if (++deletes === 1) throw Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });
    },
  };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const kubelet = new Kubelet({
    client,
    delays: { terminateAfterMs: 0 },
    signal: stop.signal,
    onFailure() {},
  });
  kubelet.setReachable('worker', true);
  kubelet.observe({ type: 'added', object: podWith(30) });
  await expect.poll(() => deletes).toBe(2);
});
