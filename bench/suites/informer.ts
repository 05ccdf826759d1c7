// Our informer beside client-node's makeInformer on realistic pods, a leader at two sizes, and a reconcile's latency.
import { startTestEnv } from '@keelson/testenv';
import { compareLatency } from '../informer/latency.ts';
import { compareSizes, compareWithClientNode } from '../informer/memory.ts';
import { startPodServer } from '../informer/pod-server.ts';

const server = await startPodServer();
try {
  await compareWithClientNode(server);
  await compareSizes(server);
} finally {
  await server.stop();
}

const env = await startTestEnv();
try {
  await compareLatency(env);
} finally {
  await env.stop();
}
