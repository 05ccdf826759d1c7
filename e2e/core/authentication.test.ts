import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { createClient, isTransient, Namespaces, ServiceAccounts } from '@keelson/core';
import { KubeConfig } from '@kubernetes/client-node';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { startTunnelProxy } from '../support/tunnel-proxy.ts';

const env = useTestEnv();
afterEach(() => vi.useRealTimers());

function configWith(user, cluster) {
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    { ...env.kubeConfig.getCurrentCluster(), ...cluster },
    { name: randomUUID(), ...user },
  );
  return kubeConfig;
}

async function whoIs(client) {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  return (await client.request({ method: 'POST', path, body: {} }))
    .json()
    .status.userInfo.username.split(':')
    .at(-1);
}

async function tokenOf(name) {
  return (
    await env.createUser({ serviceAccount: { namespace: 'default', name } })
  ).kubeConfig.getCurrentUser().token;
}

function save(text, path = join(env.folder, randomUUID())) {
  writeFileSync(path, text);
  return path;
}

const admin = () => ({ token: env.kubeConfig.getCurrentUser().token });
const failureOf = (kubeConfig) =>
  whoIs(createClient(kubeConfig)).then(
    () => expect.unreachable(),
    (error) => error,
  );

describe('a token', () => {
  it('may end in a newline, and may impersonate', async () => {
    expect(await whoIs(createClient(configWith({ token: `${admin().token}\n` })))).toBe('admin');
    expect(await whoIs(createClient(configWith({ ...admin(), impersonateUser: 'other' })))).toBe('other');
  });

  it.each([
    ['wrong', 'hunter2', 401],
    ['broken in two', 'hunter2\nhunter2', 'ECREDENTIALS'],
  ])('that is %s is never printed', async (_, token, code) => {
    const error = await failureOf(configWith({ token }));
    expect([error.code, isTransient(error)]).toEqual([code, false]);
    expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  });

  it('in a file is read again when it rotates, as in a pod', async () => {
    const [tokenFile, next] = [save(await tokenOf('first')), await tokenOf('second')];
    vi.useFakeTimers({ toFake: ['Date', 'performance'] });
    const client = createClient(configWith({ authProvider: { name: 'tokenFile', config: { tokenFile } } }));
    expect(await whoIs(client)).toBe('first');
    save(next, tokenFile);
    vi.advanceTimersByTime(91_000);
    expect(await whoIs(client)).toBe('second');
  });

  it('is never sent to the cluster that the KubeConfig pointed at before', async () => {
    const kubeConfig = configWith(admin());
    const client = createClient(kubeConfig);
    kubeConfig.loadFromClusterAndUser(
      { name: 'other', server: `${env.url}/other` },
      { name: 'other', token: 'x' },
    );
    await expect(whoIs(client)).rejects.toThrow('now points at another cluster');
  });
});

it('a client certificate is picked up when its files rotate, and an open watch goes on', async () => {
  const rules = [{ apiGroups: [''], resources: ['serviceaccounts'], verbs: ['watch'] }];
  const files = { certFile: save(''), keyFile: save('') };
  async function rotateTo(name) {
    const { certData, keyData } = (await env.createUser({ name, rules })).kubeConfig.getCurrentUser();
    save(atob(certData), files.certFile);
    save(atob(keyData), files.keyFile);
  }
  vi.useFakeTimers({ toFake: ['performance'] });
  await rotateTo('first');
  const client = createClient(configWith(files));
  const { resourceVersion } = await env.client.list(ServiceAccounts);
  const event = client.watch(ServiceAccounts, { resourceVersion }).next();
  expect(await whoIs(client)).toBe('first');
  await rotateTo('second');
  vi.advanceTimersByTime(31_000);
  expect(await whoIs(client)).toBe('second');
  await env.client.create(ServiceAccounts, { metadata: { namespace: 'default', name: 'later' } });
  expect((await event).value.type).toBe('ADDED');
  client.close();
});

describe('an exec plugin', () => {
  const plugin = (script) => ({ exec: { command: '/bin/sh', args: ['-c', script] } });
  const credential = (token, expirationTimestamp) =>
    JSON.stringify({ status: { token, expirationTimestamp } });

  it('runs once for many requests at a time', async () => {
    const [runs, output] = [save(''), save(credential(await tokenOf('plugin')))];
    const client = createClient(configWith(plugin(`echo run >> ${runs}; cat ${output}`)));
    expect(await Promise.all(Array.from({ length: 20 }, () => whoIs(client)))).toEqual(
      Array(20).fill('plugin'),
    );
    expect(readFileSync(runs, 'utf8')).toBe('run\n');
  });

  it('runs again when its token has expired, and the caller sees no 401', async () => {
    const [output, next] = [
      save(credential('expired', new Date(0))),
      save(credential(await tokenOf('renewed'))),
    ];
    expect(await whoIs(createClient(configWith(plugin(`cat ${output}; cp ${next} ${output}`))))).toBe(
      'renewed',
    );
  });

  it.each([
    ['fails', 'echo please log in >&2; exit 1', 'please log in'],
    ['prints a bare token', 'echo hunter2', 'did not print valid JSON'],
  ])('that %s gives a clear error', async (_, script, message) => {
    const error = await failureOf(configWith(plugin(script)));
    expect(error).toMatchObject({
      code: 'ECREDENTIALS',
      requestSent: false,
      message: expect.stringContaining(message),
    });
    expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  });

  it('that is slow does not hold a request past its deadline', async () => {
    const client = createClient(configWith(plugin('sleep 2')), { timeoutMs: 50 });
    await expect(whoIs(client)).rejects.toMatchObject({ code: 'ETIMEDOUT' });
  });
});

describe("the server's certificate", () => {
  it('must come from the authority in the kubeconfig, unless checks are off', async (context) => {
    const { caData } = (await proxyFor(env, context)).kubeConfig.getCurrentCluster();
    const error = await failureOf(configWith(admin(), { caData }));
    expect([error.name, error.requestSent, isTransient(error)]).toEqual(['ConnectionError', false, false]);
    expect(await whoIs(createClient(configWith(admin(), { caData: undefined, skipTLSVerify: true })))).toBe(
      'admin',
    );
  });

  it('is checked against tls-server-name', async () => {
    expect(await whoIs(createClient(configWith(admin(), { tlsServerName: 'localhost' })))).toBe('admin');
    expect((await failureOf(configWith(admin(), { tlsServerName: 'other' }))).code).toBe(
      'ERR_TLS_CERT_ALTNAME_INVALID',
    );
  });
});

describe('a CONNECT proxy', () => {
  it('carries requests with a client certificate through one tunnel, and watches through another', async (context) => {
    const { url: proxyUrl, tunnels } = await startTunnelProxy(env.url, context);
    const user = await env.createUser({ name: 'remote', groups: ['system:masters'] });
    const client = createClient(configWith(user.kubeConfig.getCurrentUser(), { proxyUrl }));
    for (let round = 0; round < 5; round++) expect(await whoIs(client)).toBe('remote');
    expect(tunnels).toEqual([new URL(env.url).host]);
    const { resourceVersion } = await client.list(Namespaces);
    await createNamespace(env.client);
    expect((await client.watch(Namespaces, { resourceVersion }).next()).value.type).toBe('ADDED');
    expect(tunnels).toHaveLength(2);
    client.close();
  });

  it('does not weaken the check of the certificate', async (context) => {
    const { url: proxyUrl } = await startTunnelProxy(env.url, context);
    expect((await failureOf(configWith(admin(), { proxyUrl, tlsServerName: 'other' }))).code).toBe(
      'ERR_TLS_CERT_ALTNAME_INVALID',
    );
  });

  it('that refuses is reported without its password', async (context) => {
    const { url } = await startTunnelProxy(env.url, context);
    const error = await failureOf(configWith(admin(), { proxyUrl: url.replace('p%40ss', 'hunter2') }));
    expect(error).toMatchObject({
      requestSent: false,
      message: expect.stringContaining('the proxy answered 407'),
    });
    expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  });
});
