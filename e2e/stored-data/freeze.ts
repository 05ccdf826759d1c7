// Freezes this checkout as a release: its declarations, its CRDs, and what it really stores in a cluster.
import { cp, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { simulateNodes, startTestEnv } from '@keelson/testenv';
import { captureHvpa, captureLease, captureSurge, SPARE_NODE } from './capture.ts';
import { frozenPath } from './releases.ts';

const [release] = process.argv.slice(2);
if (!release || !/^[0-9a-f]{7,}$/.test(release))
  throw new TypeError('Pass the short hash of the released commit.');
const inCheckout = (...parts: string[]): string => join(import.meta.dirname, '../..', ...parts);

// Not recursive, so that it refuses a release that is already frozen.
await mkdir(frozenPath(release));
await mkdir(frozenPath(release, 'api'));
for (const file of await readdir(inCheckout('api'))) {
  const text = await readFile(inCheckout('api', file), 'utf8');
  const frozen = text.replace(
    /"@keelson\/([a-z/-]+)"/g,
    (_, name: string) => `"./${name.replace('/', '-')}.js"`,
  );
  await writeFile(frozenPath(release, 'api', file), frozen);
}
const crds = frozenPath(release, 'crds');
await cp(inCheckout('packages/hvpa/crds'), crds, { recursive: true });
await cp(inCheckout('examples/hvpa-operator/test-cluster/vpa-crd.yaml'), join(crds, 'vpa-crd.yaml'));

const env = await startTestEnv({ controllerManager: true, scheduler: true, crds });
try {
  const nodes = await simulateNodes(env.client, {
    readyAfterMs: (pod) => (pod.spec?.nodeName === SPARE_NODE ? Infinity : 0),
  });
  await mkdir(frozenPath(release, 'stored'));
  for (const [name, capture] of Object.entries({
    surge: captureSurge,
    lease: captureLease,
    hvpa: captureHvpa,
  })) {
    const stored = { objects: await capture(env.client, nodes), capturedAt: new Date() };
    await writeFile(frozenPath(release, 'stored', `${name}.json`), `${JSON.stringify(stored, null, 1)}\n`);
  }
  await nodes.stop();
} finally {
  await env.stop();
}
