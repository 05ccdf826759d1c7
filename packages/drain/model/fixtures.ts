import { onTestFinished, vi } from 'vitest';
import { Cluster } from './cluster.ts';
import { startFakeTime } from './fake-time.ts';
import { createScriptedClient } from './scripted-client.ts';

export const AS_KUBECTL = { surge: false, allowDowntime: 'lasting' };

/** A model cluster on fake time, for one test. */
export function setUp(script?: Parameters<typeof createScriptedClient>[1]) {
  startFakeTime();
  const cluster = new Cluster();
  onTestFinished(() => (cluster.stop(), void vi.useRealTimers()));
  const client = createScriptedClient(cluster, script);
  const start = Date.now();
  return {
    cluster,
    client,
    elapsedMs: () => Date.now() - start,
    count: (verb, plural = 'pods') =>
      client.served.filter((request) => request.verb === verb && request.plural === plural).length,
  };
}

export const statesOf = ({ pods }) => Object.fromEntries(pods.map(({ name, state }) => [name, state]));
