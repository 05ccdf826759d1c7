import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  ConfigMaps,
  CustomResourceDefinitions,
  Namespaces,
  Nodes,
  Pods,
  Secrets,
  toWire,
} from '@keelson/core';
import { getFreePort, simulateNodes, startTestEnv } from '@keelson/testenv';
import { afterAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd, Widgets } from '../support/widgets.ts';

const folder = await mkdtemp(join(tmpdir(), 'testenv-test-'));
afterAll(() => rm(folder, { recursive: true }));
function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const port = await getFreePort();
const policy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  rules: [{ level: 'Metadata', users: ['audited'] }],
};
const env = useTestEnv({
  crds: [buildCrd()],
  args: {
    apiServer: {
      'secure-port': port,
      'audit-log-path': join(folder, 'audit.log'),
      'audit-policy-file': save('policy.json', JSON.stringify(policy)),
      'enable-admission-plugins': 'TaintNodesByCondition',
    },
  },
});
const READ_PODS = { apiGroups: [''], resources: ['pods'], verbs: ['list'] };
const FORBIDDEN = { code: 403 };

describe('args', () => {
  it('move the port and turn on an audit log', async () => {
    expect(env.url).toBe(`https://127.0.0.1:${port}`);
    await (await env.createUser({ name: 'audited', rules: [READ_PODS] })).client.list(Pods);
    await expect.poll(() => readFileSync(join(folder, 'audit.log'), 'utf8')).toContain('/api/v1/pods');
  });

  it('turn on a plugin that is off by default, and simulated nodes cope with it', async () => {
    const plain = await env.client.create(Nodes, { metadata: { name: 'plain' } });
    expect(plain.spec.taints).toMatchObject([{ key: 'node.kubernetes.io/not-ready' }]);
    await (await simulateNodes(env.client, { nodes: ['simulated'] })).stop();
    expect((await env.client.get(Nodes, { name: 'simulated' })).spec.taints).toBeUndefined();
  });
});

it('runs the version of Kubernetes that is asked for', async ({ onTestFinished }) => {
  const old = await startTestEnv({ kubernetesVersion: '1.30' });
  onTestFinished(() => old.stop());
  const reply = await old.client.request({ method: 'GET', path: '/version' });
  expect(reply.json()).toMatchObject({ gitVersion: expect.stringMatching(/^v1\.30\.3/) });
});

it('keeps its credentials where only this user can read them', () => {
  expect(statSync(env.folder).mode & 0o077).toBe(0);
  expect(statSync(env.kubeconfigPath).mode & 0o077).toBe(0);
  expect(existsSync(join(env.folder, 'kube-apiserver.log'))).toBe(true);
});

describe('CRDs', () => {
  it('are served once the start resolves', async () => {
    expect((await env.client.list(Widgets, { maxRetries: 0 })).items).toEqual([]);
  });

  it('come from a file with other kinds in it, and are served at once', async () => {
    const documents = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ignored' } }];
    for (const kind of ['Gear', 'Cog']) {
      documents.push({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        ...toWire(CustomResourceDefinitions, buildCrd(kind)),
      });
    }
    const text = `\uFEFF# Saved on Windows\n${documents.map((one) => stringify(one)).join('---\n')}`;
    expect(await env.installCrds(save('bundle.yaml', text.replaceAll('\n', '\r\n')))).toHaveLength(2);
    const cogs = await env.client.resourceFor({ apiVersion: 'example.com/v1', kind: 'Cog' });
    expect((await env.client.list(cogs, { maxRetries: 0 })).items).toEqual([]);
    await expect(env.client.get(Namespaces, { name: 'ignored' })).rejects.toMatchObject({ code: 404 });
  });

  it('may be saved from a cluster, and installed over themselves', async () => {
    const saved = await env.client.get(CustomResourceDefinitions, { name: 'widgets.example.com' });
    Object.assign(saved.metadata, {
      uid: 'from-elsewhere',
      resourceVersion: '1',
      labels: { second: 'time' },
    });
    expect(await env.installCrds(saved)).toMatchObject([{ metadata: { labels: { second: 'time' } } }]);
  });

  it('fail at once on a name that is taken, and on a source without any', async () => {
    const clash = buildCrd('Gadget');
    clash.spec.names.kind = 'Widget';
    await expect(env.installCrds(clash)).rejects.toThrow(
      /rejected the names of gadgets.example.com.*already in use/,
    );
    await expect(env.installCrds([Widgets])).rejects.toThrow(/Widget is a resource.*crdFor/);
    await expect(env.apply(Widgets)).rejects.toThrow(/Widget is a resource.*crdFor/);
    await expect(env.installCrds(save('none.yaml', '# empty'))).rejects.toThrow(
      'none.yaml contains no CustomResourceDefinition',
    );
  });
});

describe('createUser', () => {
  it('grants exactly the rules, from the first request on', async () => {
    const namespace = await createNamespace(env.client);
    for (let round = 0; round < 5; round++) {
      const { client } = await env.createUser({ rules: [READ_PODS], namespace });
      expect((await client.list(Pods, { namespace })).items).toEqual([]);
      await expect(client.list(Pods)).rejects.toMatchObject(FORBIDDEN);
      await expect(client.list(Secrets, { namespace })).rejects.toMatchObject(FORBIDDEN);
    }
  });

  it('shows the server the name and groups', async () => {
    const { client } = await env.createUser({ name: 'zoë, admin', groups: ['a', 'b'] });
    const reply = await client.request({
      method: 'POST',
      path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      body: {},
    });
    expect(reply.json().status.userInfo).toMatchObject({
      username: 'zoë, admin',
      groups: ['a', 'b', 'system:authenticated'],
    });
  });

  it("acts as a ServiceAccount under an operator's own manifests", async () => {
    const [apiGroup, metadata] = ['rbac.authorization.k8s.io', { name: 'operator' }];
    const serviceAccount = { namespace: 'operator', name: 'operator' };
    await env.apply(
      [
        { apiVersion: `${apiGroup}/v1`, kind: 'Role', metadata, rules: [READ_PODS] },
        {
          apiVersion: `${apiGroup}/v1`,
          kind: 'RoleBinding',
          metadata,
          roleRef: { apiGroup, kind: 'Role', ...metadata },
          subjects: [{ kind: 'ServiceAccount', ...serviceAccount }],
        },
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
        { apiVersion: 'v1', kind: 'Namespace', metadata },
      ],
      { namespace: 'operator' },
    );
    const { client, kubeConfig } = await env.createUser({ serviceAccount });
    expect((await client.list(Pods, { namespace: 'operator' })).items).toEqual([]);
    await expect(client.list(Pods)).rejects.toThrow('system:serviceaccount:operator:operator');
    expect(kubeConfig.getContexts()[0].namespace).toBe('operator');
    await expect(env.createUser({ serviceAccount, name: 'x' })).rejects.toThrow('fixed name and groups');
  });
});

it('restarts the API server with its data and users, even if whileDown throws', async () => {
  const key = { namespace: 'default', name: 'kept' };
  await env.client.create(ConfigMaps, { metadata: key });
  const { client } = await env.createUser({ rules: [READ_PODS] });
  async function whileDown() {
    await expect(env.restartApiServer()).rejects.toThrow('already restarting');
    await env.client.get(ConfigMaps, key, { maxRetries: 0 });
  }
  await expect(env.restartApiServer({ whileDown })).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  expect(await env.client.get(ConfigMaps, key, { maxRetries: 0 })).toMatchObject({ metadata: key });
  expect((await client.list(Pods, { maxRetries: 0 })).items).toEqual([]);
});
