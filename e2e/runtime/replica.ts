// One replica of an operator, as a process that a test can kill. It prints the time while it reconciles.
import { ConfigMaps, createClient, sleep } from '@keelson/core';
import { Manager } from '@keelson/runtime';
import { KubeConfig } from '@kubernetes/client-node';
import { TIMINGS } from './fixtures.ts';

const [kubeconfigPath = '', namespace = ''] = process.argv.slice(2);
const kubeConfig = new KubeConfig();
kubeConfig.loadFromFile(kubeconfigPath);
const manager = new Manager({
  client: createClient(kubeConfig),
  namespace,
  leaderElection: { namespace, name: 'lock', ...TIMINGS },
});
manager.addController({
  name: 'ticker',
  for: ConfigMaps,
  async reconcile(key, { signal }) {
    const value = (await manager.cache.get(ConfigMaps, key, { signal })).data?.['value'];
    console.log(JSON.stringify({ at: Date.now(), name: key.name, value }));
    await sleep(10, { signal });
    return { requeueAfterMs: 10 };
  },
});
const stop = new AbortController();
process.on('SIGTERM', () => stop.abort());
await manager.run({ signal: stop.signal });
