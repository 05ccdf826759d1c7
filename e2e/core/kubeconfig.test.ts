import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inspect } from 'node:util';
import { ConfigMaps, connect, createClient, isTransient, loadKubeConfig, Pods } from '@keelson/core';
import { AuthenticationV1Api, KubeConfig } from '@kubernetes/client-node';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { stringify } from 'yaml';
import { proxyFor } from '../support/fault-proxy.ts';
import { buildPod } from '../support/pod.ts';
import { run } from '../support/run.ts';
import { useTestEnv } from '../support/test-env.ts';
import { startTunnelProxy } from '../support/tunnel-proxy.ts';

const V1 = 'client.authentication.k8s.io/v1';
const env = useTestEnv();
let admin, ann, bob, cert, caData;

beforeAll(async () => {
  const userOf = async (options) => (await env.createUser(options)).kubeConfig.getCurrentUser();
  admin = env.kubeConfig.getCurrentUser().token;
  ({ token: ann } = await userOf({ serviceAccount: { namespace: 'default', name: 'ann' } }));
  ({ token: bob } = await userOf({ serviceAccount: { namespace: 'default', name: 'bob' } }));
  cert = await userOf({ name: 'carol' });
  ({ caData } = env.kubeConfig.getCurrentCluster());
});
afterEach(() => vi.unstubAllEnvs());

const config = (user, cluster = {}, name = 'main') => ({
  apiVersion: 'v1',
  kind: 'Config',
  'current-context': name,
  clusters: [{ name, cluster: { server: env.url, 'certificate-authority-data': caData, ...cluster } }],
  users: [{ name, user }],
  contexts: [{ name, context: { cluster: name, user: name } }],
});
const credential = (status, apiVersion = V1) =>
  JSON.stringify({ apiVersion, kind: 'ExecCredential', status });
const plugin = (script, more = {}) => ({
  exec: { apiVersion: V1, interactiveMode: 'Never', command: 'sh', args: ['-c', script], ...more },
});
const printing = (status) =>
  plugin('printf %s "$OUTPUT"', { env: [{ name: 'OUTPUT', value: credential(status) }] });

/** Writes the files to a new home folder, and gives the environment that both kubectl and Keelson get. */
function prepare({ files, list = ['config'], variables = {} }) {
  const home = join(env.folder, randomUUID());
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(home, name), isText ? content : stringify(content), { mode: 0o700 });
  }
  const noProxy = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [
    [name, ''],
    [name.toLowerCase(), ''],
  ]);
  const KUBECONFIG = list.map((name) => name && join(home, name)).join(':');
  const environment = {
    ...Object.fromEntries(noProxy),
    KUBERNETES_SERVICE_HOST: '',
    HOME: home,
    KUBECONFIG,
    ...variables,
  };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  return home;
}

async function whoIs(client) {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  return (await client.request({ method: 'POST', path, body: {} })).json().status.userInfo;
}
const nameOf = ({ username }) => username.split(':').at(-1);
/** `connect` and `loadKubeConfig` must give the same user, or fail alike. */
async function askKeelson(options) {
  const clients = [() => connect(options), async () => createClient(await loadKubeConfig(options))];
  const [direct, loaded] = await Promise.allSettled(clients.map(async (open) => whoIs(await open())));
  expect([loaded.value, loaded.reason?.message]).toEqual([direct.value, direct.reason?.message]);
  if (direct.reason) throw direct.reason;
  return direct.value;
}
const askKubectl = async (...flags) =>
  JSON.parse(await run(env.binaries.kubectl, ['auth', 'whoami', '-o', 'json', ...flags])).status.userInfo;
const one = (user, cluster, files) => ({ files: { config: config(user, cluster), ...files } });
const impersonating = () => ({
  token: admin,
  as: 'zoë',
  'as-uid': '7',
  'as-groups': ['a,b', 'c'],
  'as-user-extra': { 'example.com/scope': ['read', 'write'] },
});

describe('Keelson acts as the same user as kubectl', () => {
  const two = () => ({ a: config({ token: ann }, {}, 'a'), b: config({ token: bob }, {}, 'b') });
  const text = () => stringify(config({ token: ann }));
  it.for([
    ['two files, each with a current context', 'ann', () => ({ files: two(), list: ['a', 'b'] })],
    [
      'missing, empty and repeated files',
      'bob',
      () => ({ files: { ...two(), empty: '' }, list: ['gone', '', 'empty', 'b', 'a', 'b'] }),
    ],
    [
      'a name in two files',
      'ann',
      () => ({ files: { a: config({ token: ann }), b: config({ token: bob, as: 'x' }) }, list: ['a', 'b'] }),
    ],
    [
      'a file that only picks the context',
      'bob',
      () => ({ files: { ...two(), pick: 'current-context: b' }, list: ['pick', 'a', 'b'] }),
    ],
    ['~/.kube/config', 'ann', () => ({ files: { '.kube/config': text() }, list: [] })],
    [
      'a broken user that is not in use',
      'ann',
      () => ({
        files: { ...two(), b: config({ 'client-certificate': 'gone' }, { server: '' }, 'b') },
        list: ['a', 'b'],
      }),
    ],
    ['a relative tokenFile', 'ann', () => one({ tokenFile: 'token' }, {}, { token: `${ann}\n` })],
    ['a tokenFile beside a token', 'ann', () => one({ tokenFile: 'token', token: bob }, {}, { token: ann })],
    ['every kind of impersonation', 'zoë', () => one(impersonating())],
    [
      'empty fields',
      'ann',
      () => one({ token: ann, as: '', exec: null, 'as-user-extra': null }, { 'proxy-url': '' }),
    ],
    [
      'relative certificate files',
      'carol',
      () =>
        one(
          { 'client-certificate': 'tls/crt', 'client-key': 'tls/key' },
          { 'certificate-authority-data': null, 'certificate-authority': 'ca' },
          { ca: atob(caData), 'tls/crt': atob(cert.certData), 'tls/key': atob(cert.keyData) },
        ),
    ],
    [
      'a relative plugin',
      'ann',
      () =>
        one(
          plugin('', { command: './bin/plugin' }),
          {},
          { 'bin/plugin': `#!/bin/sh\necho '${credential({ token: ann })}'` },
        ),
    ],
    [
      'a plugin that prints a certificate',
      'carol',
      () => one(printing({ clientCertificateData: atob(cert.certData), clientKeyData: atob(cert.keyData) })),
    ],
    ['a plugin beside a token', 'bob', () => one({ ...plugin('exit 1'), token: bob })],
    [
      'a plugin with impersonation',
      'zoë',
      () => one({ ...impersonating(), token: null, ...printing({ token: admin }) }),
    ],
    [
      'a byte order mark and CRLF',
      'ann',
      () => ({ files: { config: `\ufeff${text().replaceAll('\n', '\r\n')}` } }),
    ],
    [
      "a list that closes at its key's indentation",
      'zoë',
      () => ({
        files: {
          config: stringify(config({ token: admin, as: 'zoë', 'as-groups': 'LIST' })).replace(
            'LIST',
            '[\n        ops\n      ]',
          ),
        },
      }),
    ],
    ['UTF-16', 'ann', () => ({ files: { config: Buffer.from(`\ufeff${text()}`, 'utf16le') } })],
    ['JSON', 'ann', () => ({ files: { config: JSON.stringify(config({ token: ann }), null, '\t') } })],
    [
      'YAML 1.1',
      'ann',
      () => ({
        files: {
          config: `${text().replace(/certificate-authority-data: .*/, '<<: { insecure-skip-tls-verify: yes }')}---\n`,
        },
      }),
    ],
  ])('with %s', async ([, name, build]) => {
    prepare(build());
    const user = await askKeelson();
    expect([nameOf(user), user]).toEqual([name, await askKubectl()]);
  });

  it('with a path and a context', async () => {
    const path = join(prepare({ files: two(), list: ['a', 'b'] }), 'b');
    expect(await askKeelson({ path })).toEqual(await askKubectl('--kubeconfig', path));
    expect(await askKeelson({ context: 'b' })).toEqual(await askKubectl('--context', 'b'));
    await expect(askKeelson({ path, context: 'a' })).rejects.toThrow('no context "a". Choose one of "b"');
    await expect(askKeelson({ path: `${path}x` })).rejects.toThrow('does not exist');
  });

  it.for([
    [{ user: 'dave' }, '--as=dave'],
    [{ user: 'dave', groups: ['x', 'y'], uid: '9' }, '--as=dave --as-group=x --as-group=y --as-uid=9'],
  ])('when told to impersonate %j', async ([impersonate, flags]) => {
    for (const user of [{ token: admin }, impersonating(), printing({ token: admin })]) {
      prepare(one(user));
      const ours = await askKeelson({ impersonate });
      expect([ours.username, ours]).toEqual(['dave', await askKubectl(...flags.split(' '))]);
    }
  });

  // Go never sends loopback addresses to a proxy. 0.0.0.0 reaches the same server, but is not one of them.
  it.for([
    ['0.0.0.0', '', true],
    ['0.0.0.0', 'example.com, 0.0.0.0/8', false],
    ['0.0.0.0', '0.0.0.0:1', true],
    ['127.0.0.1', '', false],
  ])('with HTTPS_PROXY, the host %s and NO_PROXY=%s', async ([host, NO_PROXY, proxied], context) => {
    const { url, tunnels } = await startTunnelProxy(env.url, context);
    const cluster = { server: `https://${host}:${new URL(env.url).port}`, 'tls-server-name': 'localhost' };
    prepare({ ...one({ token: ann }, cluster), variables: { HTTPS_PROXY: url, NO_PROXY } });
    const ours = [await askKeelson(), tunnels.splice(0).length > 0];
    expect(ours).toEqual([await askKubectl(), tunnels.length > 0]);
    expect(ours[1]).toBe(proxied);
  });

  it("after an export, and through client-node's own classes", async () => {
    const home = prepare(one({ tokenFile: 'token', as: 'dave', 'as-groups': ['ops'] }, {}, { token: admin }));
    const kubeConfig = await loadKubeConfig();
    writeFileSync(join(home, 'export'), kubeConfig.exportConfig());
    const review = (from) => from.makeApiClient(AuthenticationV1Api).createSelfSubjectReview({ body: {} });
    expect((await review(kubeConfig)).status.userInfo).toEqual(await askKubectl());
    expect(await askKubectl('--kubeconfig', join(home, 'export'))).toEqual(await askKubectl());
    prepare(one(impersonating()));
    await expect(review(await loadKubeConfig())).rejects.toThrow(
      'cannot repeat the Impersonate-Group header',
    );
  });
});

it.for([
  ['as-groups, as-uid or as-user-extra without "as"', () => one({ token: 'hunter2', 'as-groups': ['a'] })],
  ['auth-provider "openstack"', () => one({ 'auth-provider': { name: 'openstack' } })],
  [
    'id-token of the oidc auth-provider',
    () => one({ 'auth-provider': { name: 'oidc', config: { 'id-token': 'hunter2' } } }),
  ],
  ['exec apiVersion', () => one(plugin('', { apiVersion: `${V1}alpha1` }))],
  ['interactiveMode Always', () => one(plugin('', { interactiveMode: 'Always' }))],
  [
    'Ask the platform team',
    () => one(plugin('', { command: 'absent-plugin', installHint: 'Ask the platform team.' })),
  ],
  ['not an ExecCredential of', () => one(plugin(`echo '${credential({ token: 'hunter2' }, `${V1}beta1`)}'`))],
  ['neither a token nor', () => one(printing({}))],
  ['only one of clientCertificateData', () => one(printing({ clientKeyData: 'hunter2' }))],
  ['both a token and a username', () => one({ token: 'hunter2', username: 'a' })],
  ['users[0].user.as-groups must be a list', () => one({ as: 'a', 'as-groups': 'hunter2' })],
  ['indented with a tab', () => ({ files: { config: 'users:\n\t- token: hunter2' } })],
  ['not valid YAML or JSON', () => ({ files: { config: 'users: [{ token: hunter2' } })],
])('what kubectl refuses is refused by name: %s', async ([message, build]) => {
  prepare(build());
  const error = await askKeelson().catch((thrown) => thrown);
  expect([error.message, isTransient(error)]).toEqual([expect.stringContaining(message), false]);
  expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  await expect(askKubectl()).rejects.toThrow('Command failed');
});

describe('connect', () => {
  it('names its context, and passes options to the client', async (context) => {
    const proxy = await proxyFor(env, context);
    const client = await connect({ path: proxy.kubeconfigPath, maxRetries: 0 });
    expect(client.context).toMatchObject({ server: proxy.url, namespace: 'default', inCluster: false });
    proxy.fail({ times: 1 }, { status: 503 });
    await expect(client.list(Pods)).rejects.toMatchObject({ code: 503 });
  });

  it.for([
    ['auth-provider "gcp"', () => one({ 'auth-provider': { name: 'gcp' } })],
    ["SOCKS proxy in the cluster's proxy-url", () => one({}, { 'proxy-url': 'socks5://127.0.0.1:1' })],
  ])('leaves the %s to loadKubeConfig', async ([name, build]) => {
    prepare(build());
    await expect(connect()).rejects.toMatchObject({
      code: 'ENEEDSCLIENTNODE',
      message: expect.stringContaining(name),
    });
    await expect(loadKubeConfig()).resolves.toBeInstanceOf(KubeConfig);
  });

  it.for([
    [{ kubeconfig: 'other' }, 'but is "kubeconfig"'],
    ['other', 'must be { path, context }'],
    [{ impersonate: { user: '' } }, 'impersonate must be'],
    [{ impersonate: { user: 'dave', groups: 'ops' } }, 'impersonate must be'],
    [{ impersonate: 'dave' }, 'impersonate must be'],
  ])('refuses the options %j', async ([options, message]) => {
    prepare(one({ token: admin }));
    await expect(connect(options)).rejects.toThrow(message);
  });
});

describe('an exec plugin', () => {
  it('is told what kubectl tells it', async () => {
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
    const script = `echo "$KUBERNETES_EXEC_INFO" >> "$HOME/info"; echo '${credential({ token: ann })}'`;
    const home = prepare(
      one(plugin(script, { provideClusterInfo: true }), { extensions, 'tls-server-name': 'localhost' }),
    );
    await whoIs(await connect());
    await askKubectl();
    const [ours, theirs] = readFileSync(join(home, 'info'), 'utf8').split('\n');
    expect(JSON.parse(ours)).toEqual(JSON.parse(theirs));
  });

  function loadWithClientNode() {
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromFile(process.env.KUBECONFIG);
    return kubeConfig;
  }
  const rotating = (first) =>
    one(
      plugin('cat "$HOME/now"; cp "$HOME/next" "$HOME/now"'),
      {},
      { now: credential(first), next: credential({ token: bob }) },
    );

  it.for([
    ['loadKubeConfig', loadKubeConfig],
    ['client-node', loadWithClientNode],
    ['a subclass', () => Object.setPrototypeOf(loadWithClientNode(), class extends KubeConfig {}.prototype)],
  ])('runs again after a 401, for a KubeConfig from %s', async ([, load]) => {
    prepare(rotating({ token: 'revoked', expirationTimestamp: '2999-01-01T00:00:00Z' }));
    expect(nameOf(await whoIs(createClient(await load())))).toBe('bob');
  });

  it.for([
    [undefined, 'ann'],
    ['2001-01-01T00:00:00Z', 'bob'],
  ])('with the expiry %s, serves the second request as %s', async ([expirationTimestamp, name]) => {
    prepare(rotating({ token: ann, expirationTimestamp }));
    const client = await connect();
    expect([await whoIs(client), await whoIs(client)].map(nameOf)).toEqual(['ann', name]);
  });

  it('that fails is run again, and its failure is retryable once it has worked', async () => {
    const output = credential({ token: ann, expirationTimestamp: '2001-01-01T00:00:00Z' });
    prepare(
      one(plugin(`cd; echo >> runs; case $(($(wc -l < runs))) in 2|7) echo '${output}';; *) exit 1;; esac`)),
    );
    const client = await connect();
    expect(nameOf(await whoIs(client))).toBe('ann');
    await expect(client.list(Pods, { maxRetries: 0 })).rejects.toSatisfy(isTransient);
    expect(nameOf(await whoIs(client))).toBe('ann');
  });

  it("does not run against client-node's plugin policy", async () => {
    prepare(one(printing({ token: ann })));
    const kubeConfig = await loadKubeConfig();
    kubeConfig.setExecCredentialPluginPolicy({ credentialPluginPolicy: 'DenyAll' });
    await expect(whoIs(createClient(kubeConfig))).rejects.toThrow('not allowed');
  });
});

it('a list that the server compresses arrives whole', async () => {
  const data = { text: 'é'.repeat(200_000) };
  await env.client.create(ConfigMaps, { metadata: { namespace: 'default', name: 'big' }, data });
  expect((await env.client.list(ConfigMaps, { namespace: 'default' })).items).toContainEqual(
    expect.objectContaining({ data }),
  );
});

it('the dry run of an eviction is also in the query, and evicts nothing', async (context) => {
  const key = { namespace: 'default', name: 'stays' };
  await env.client.create(Pods, buildPod(key));
  const proxy = await proxyFor(env, context);
  await proxy.client.evict(key, { dryRun: true });
  expect(proxy.requests).toMatchObject([{ query: { dryRun: 'All' }, status: 201 }]);
  expect((await env.client.get(Pods, key)).metadata.deletionTimestamp).toBeUndefined();
});
