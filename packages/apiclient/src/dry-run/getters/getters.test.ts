import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { ClusterRoleBindings, ConfigMaps, Nodes, Pods, Secrets, Services } from '@keelson/core';
import { expect, onTestFinished, test } from 'vitest';
import { patchNode } from '../../writes/patch-node.ts';
import { createDryRunClient } from '../dry-run-client.ts';
import { ClientBackedDryRunGetter } from './client-backed-getter.ts';
import { InitDryRunGetter } from './init-getter.ts';

const getter = new InitDryRunGetter('cp-1', '10.96.0.0/12');

test.for([
  ['10.96.0.0/12', '10.96.0.1'],
  ['10.100.7.9/12', '10.96.0.1'],
  ['192.168.1.130/25', '192.168.1.129'],
  ['fd00:10:96::/112', 'fd00:10:96::1'],
  ['2001:DB8::ab:cdef/108', '2001:db8::a0:1'],
  ['fd00::/108,10.96.0.0/12', 'fd00::1'],
] as const)('the kubernetes Service of %s is at %s', async ([subnet, clusterIP]) => {
  const client = createDryRunClient({ getter: new InitDryRunGetter('cp-1', subnet) });
  const { spec } = await client.get(Services, { namespace: 'default', name: 'kubernetes' });
  expect(spec).toMatchObject({ clusterIP, ports: [{ port: 443, targetPort: 6443 }] });
});

test.for(['', '10.96.0.0', '10.96.0.0/32', '10.96.0.0/33', '300.0.0.0/8', '::/129'])(
  '%j is no subnet',
  (subnet) => {
    expect(() => new InitDryRunGetter('cp-1', subnet)).toThrow('serviceSubnet');
  },
);

test('the init getter tells what is absent from what it does not handle', () => {
  const token = { verb: 'get', resource: Secrets, namespace: 'kube-system' } as const;
  expect(() => getter.handleGetAction({ ...token, name: 'bootstrap-token-abcdef' })).toThrow('not found');
  expect(() =>
    getter.handleGetAction({ verb: 'get', resource: ClusterRoleBindings, name: 'system:nodes' }),
  ).toThrow('not found');
  expect(getter.handleGetAction({ ...token, name: 'other' })).toBeUndefined();
  expect(getter.handleGetAction({ verb: 'get', resource: Nodes, name: 'other' })).toBeUndefined();
  expect(getter.handleListAction({ verb: 'list', resource: Pods })).toBeUndefined();
});

test("the init getter's node can be patched", async () => {
  const client = createDryRunClient({ getter });
  await patchNode(client, 'cp-1', (node) => (node.spec = { unschedulable: true }));
  expect((await client.list(Nodes)).items).toMatchObject([{ spec: { unschedulable: true } }]);
});

test('where a getter does not know, reads are logged as such and writes are echoed', async () => {
  let log = '';
  const client = createDryRunClient({ getter, writer: { write: (text) => (log += text) } });
  const key = { namespace: 'default', name: 'unknown' };
  await expect(client.get(ConfigMaps, key)).rejects.toMatchObject({ code: 404 });
  expect(log).toContain('The getter does not handle this action');
  await client.patch(ConfigMaps, key, { type: 'merge', body: { data: { a: '1' } } });
  expect(client.actions.at(-1)?.unapplied).toBe('the getter does not know the object');
  await client.update(ConfigMaps, { metadata: { ...key, resourceVersion: '3' }, data: { a: '2' } });
  expect((await client.get(ConfigMaps, key)).data).toEqual({ a: '2' });
});

test('a bad kubeconfig is named, and its credentials are not', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, 'config');
  await expect(ClientBackedDryRunGetter.fromKubeconfig(file)).rejects.toThrow('ENOENT');
  await writeFile(file, 'users: [ token: hunter2 }');
  const error = await ClientBackedDryRunGetter.fromKubeconfig(file).catch((caught) => caught);
  expect(error.message).toContain('not valid YAML');
  expect(inspect(error)).not.toContain('hunter2');
});
