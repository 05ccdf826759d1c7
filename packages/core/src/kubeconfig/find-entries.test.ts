import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { findEntries } from './find-entries.ts';

const folder = mkdtempSync(join(tmpdir(), 'keelson-pod-'));
for (const [name, text] of Object.entries({
  token: 't',
  namespace: 'shop\n',
  'ca.crt': '',
  config: 'current-context: a',
}))
  writeFileSync(join(folder, name), text);
afterAll(() => rmSync(folder, { recursive: true }));

const POD = { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '443' };
const find = (options, environment) =>
  findEntries(options, { environment, homeFolder: () => folder, serviceAccountFolder: folder });

it('a pod without a kubeconfig uses its ServiceAccount', async () => {
  expect(await find({}, POD)).toMatchObject({
    clusters: [{ server: 'https://[::1]:443', caFile: join(folder, 'ca.crt') }],
    users: [{ tokenFile: join(folder, 'token') }],
    contexts: [{ namespace: 'shop' }],
  });
});

it("a kubeconfig or a named context never leads to the pod's own cluster", async () => {
  expect(await find({}, { ...POD, KUBECONFIG: join(folder, 'config') })).toMatchObject({
    currentContext: 'a',
    clusters: [],
  });
  await expect(find({ context: 'prod' }, POD)).rejects.toThrow('Found no kubeconfig');
});
