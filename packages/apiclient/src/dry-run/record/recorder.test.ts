import { inspect } from 'node:util';
import { ConfigMaps, NetworkPolicies, Nodes, type Patch, Secrets } from '@keelson/core';
import { expect, test } from 'vitest';
import {
  createDryRunClient,
  type DryRunClientOptions,
  getDefaultDryRunClientOptions,
} from '../dry-run-client.ts';
import { InitDryRunGetter } from '../getters/init-getter.ts';
import { defaultMarshal, printWithLinePrefix } from './print.ts';

const metadata = { namespace: 'default', name: 'subject' };

function logged(options: DryRunClientOptions = {}) {
  const pieces: string[] = [];
  const client = createDryRunClient({ ...options, writer: { write: (text) => pieces.push(text) } });
  return { client, log: () => pieces.join('') };
}

test('the log gives each action, with its object or its patch and changes', async () => {
  const { client, log } = logged();
  await client.create(ConfigMaps, { metadata, data: { 'app.ini': 'yes', old: '1' } });
  await client.patch(ConfigMaps, metadata, { type: 'merge', body: { data: { 'app.ini': 'no', old: null } } });
  await client.evict(metadata).catch(() => {});
  expect(log().split('\n').slice(0, 23)).toEqual([
    '[dryrun] Would perform action CREATE on resource "configmaps" in API group "core/v1"',
    '[dryrun] Resource name: "subject"',
    '[dryrun] Namespace: "default"',
    '[dryrun] Attached object:',
    '\tmetadata:',
    '\t  namespace: default',
    '\t  name: subject',
    '\tdata:',
    '\t  app.ini: "yes"',
    '\t  old: "1"',
    '\tapiVersion: v1',
    '\tkind: ConfigMap',
    '[dryrun] Would perform action PATCH on resource "configmaps" in API group "core/v1"',
    '[dryrun] Resource name: "subject"',
    '[dryrun] Namespace: "default"',
    '[dryrun] Attached merge patch:',
    '\t{"data":{"app.ini":"no","old":null}}',
    '[dryrun] Changes:',
    '\t~ data["app.ini"]: "yes" -> "no"',
    '\t- data.old: "1"',
    '[dryrun] Would perform action CREATE on resource "pods/eviction" in API group "core/v1"',
    '[dryrun] Resource name: "subject"',
    '[dryrun] Namespace: "default"',
  ]);
  expect(log()).toMatch(/\[dryrun\] Failed: NotFound\n$/);
});

test.for([false, true])('printGetAndList is %s, with a custom marshal', async (printGetAndList) => {
  const defaults = getDefaultDryRunClientOptions(
    new InitDryRunGetter('cp-1', '10.96.0.0/12'),
    process.stdout,
  );
  const { client, log } = logged({ ...defaults, printGetAndList, marshal: (object) => `<${object.kind}>` });
  await client.get(Nodes, { name: 'cp-1' });
  await client.list(Nodes);
  expect(log().match(/\t.*/g)).toEqual(printGetAndList ? ['\t<Node>', '\t<NodeList>'] : null);
});

test('no Secret value reaches the log, the actions or an error, in any spelling', async () => {
  const [plain, encoded] = ['hunter2', btoa('hunter2').replace(/=+$/, '')];
  const data = { password: btoa(plain) };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ data }) };
  const { client, log } = logged({ printGetAndList: true });
  const errors: unknown[] = [];
  const keep = (error: unknown) => errors.push(error);
  const created = await client.create(Secrets, {
    metadata: { ...metadata, annotations },
    stringData: { password: plain },
  });
  await client.update(Secrets, { ...created, data: { password: btoa('other'), copy: data.password } });
  const patches: Patch[] = [
    { type: 'merge', body: { stringData: { password: plain } } },
    { type: 'strategic', body: { data: { more: data.password } } },
    { type: 'apply', body: { data } },
    { type: 'json', body: [{ op: 'replace', path: '/metadata', value: { annotations } }] },
    { type: 'json', body: [{ op: 'add', path: '/data/password', value: data.password }] },
    { type: 'json', body: [{ op: 'test', path: '/data/absent', value: data.password }] },
    { type: 'json', body: [{ op: 'remove', path: '/data' }] },
    { type: 'json', body: [{ op: 'replace', path: '', value: { metadata, data } }] },
  ];
  for (const patch of patches)
    await client.patch(Secrets, metadata, patch, { fieldManager: 'test' }).catch(keep);
  const path = '/api/v1/namespaces/default';
  await client.request({ method: 'POST', path: `${path}/secrets`, body: `{"a": ${plain}` }).catch(keep);
  await client.request({
    method: 'POST',
    path: `${path}/configmaps`,
    body: { kind: 'Secret', metadata, data },
  });
  await client.request({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/tokenreviews',
    body: { kind: 'TokenReview', spec: { token: plain } },
  });
  await client.list(Secrets);
  expect((await client.get(Secrets, metadata)).data).toEqual(data);

  expect(errors).toHaveLength(2);
  expect(client.actions[1]?.diff).toBe(
    '~ data.password: "<redacted>" -> "<redacted>"\n+ data.copy: "<redacted>"',
  );
  const everything = log() + inspect([client.actions, errors], { depth: null });
  expect(everything).not.toContain(plain);
  expect(everything).not.toContain(encoded);
});

test('text from an object cannot forge a line or steer the terminal', async () => {
  const { client, log } = logged({ marshal: (object) => String(object.metadata?.name) });
  await client.create(ConfigMaps, { metadata: { ...metadata, name: 'a\n[dryrun] forged\u001b[2J' } });
  expect(log()).not.toMatch(/^\[dryrun\] forged/m);
  expect(log()).not.toContain('\u001b');
});

test("defaultMarshal prints the server's spelling", () => {
  const { apiVersion, kind } = NetworkPolicies;
  const text = defaultMarshal({
    apiVersion,
    kind,
    metadata: { creationTimestamp: new Date(0) },
    spec: { ingress: [{ _from: [] }] },
  });
  expect(text).toContain('creationTimestamp: "1970-01-01T00:00:00Z"');
  expect(text).toContain('- from: []');
});

test.for([
  ['a\nb', '> a\n> b\n'],
  ['a\r\n\nb\n', '> a\n> \n> b\n'],
  ['', ''],
] as const)('printWithLinePrefix turns %j into %j', ([text, expected]) => {
  let printed = '';
  printWithLinePrefix({ write: (piece) => (printed += piece) }, text, '> ');
  expect(printed).toBe(expected);
});
