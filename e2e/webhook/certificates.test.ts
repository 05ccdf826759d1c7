import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { Secrets } from '@keelson/core';
import { describe, it } from 'vitest';
import { proxyFor } from '../support/fault-proxy.ts';
import { useTestEnv } from '../support/test-env.ts';
import { until } from '../support/until.ts';
import { issueFiles, mount } from './certificate-files.ts';
import { bundleOf, converters, createStage, outcome, servedCertificate } from './stage.ts';

const env = useTestEnv();
const fingerprintOf = ({ data }) => new X509Certificate(atob(data['tls.crt'])).fingerprint256;

/** Sends rounds of requests, each round on new connections, until `isDone`. Resolves to the failures. */
async function sendLoad({ create, balancer }, isDone, resource, spec) {
  const failures = [];
  while (!(await isDone())) {
    const round = Array.from({ length: 4 }, () => outcome(create(spec, { dryRun: true }, resource)));
    failures.push(...(await Promise.all(round)).filter((result) => result !== 'allowed'));
    await balancer.hangUp();
  }
  return failures;
}

describe.concurrent('an issued certificate', () => {
  it('is rotated with its CA under load, with no failed request', async (context) => {
    const { expect } = context;
    const stage = await createStage(env, context);
    const { start, Databases, secret, unlucky, create } = stage;
    const add = (server) => {
      unlucky(server);
      server.convert(Databases, converters);
    };
    const replicas = await Promise.all(
      [1, 2, 3].map(() => start(add, { certificate: { secret, lifetimeMs: 30_000 } })),
    );
    const first = await env.client.get(Secrets, secret);
    const expiresAt = Date.parse(new X509Certificate(atob(first.data['ca.crt'])).validTo);

    expect(
      await sendLoad(stage, () => Date.now() > expiresAt + 1500, Databases.versions.v1alpha1, { size: 1 }),
    ).toEqual([]);
    await expect(create({ size: 13 }, {}, Databases.versions.v1alpha1)).rejects.toThrow('unlucky');
    for (const { server } of replicas) {
      expect(server.isReady).toBe(true);
      expect(await servedCertificate(server)).not.toBe(fingerprintOf(first));
    }
  });

  it('is the same on replicas that race to create it', async (context) => {
    const { expect } = context;
    const { launch, secret, unlucky, configuration, create } = await createStage(env, context);
    const proxy = await proxyFor(env, context);
    const creates = proxy.hold({ method: 'POST', path: /secrets$/ });
    proxy.loseReply({ method: 'POST', path: /webhookconfigurations$/, times: 1 });
    const replicas = Array.from({ length: 5 }, () => launch(unlucky, { client: proxy.client }).server);
    await until(() => creates.hits === 5);
    creates.release();
    await Promise.all(replicas.map((server) => server.ready()));
    const stored = await env.client.get(Secrets, secret);
    expect(new Set(await Promise.all(replicas.map(servedCertificate)))).toEqual(
      new Set([fingerprintOf(stored)]),
    );
    expect(bundleOf(await configuration())).toBe(stored.data['ca.crt']);
    await expect(create({ replicas: 13 })).rejects.toThrow('unlucky');
  });

  it('is revoked by deleting the Secret', async (context) => {
    const { expect } = context;
    const { start, secret, unlucky, configuration, create } = await createStage(env, context);
    const replicas = await Promise.all([start(unlucky), start(unlucky)]);
    const revoked = atob(bundleOf(await configuration()));
    await env.client.delete(Secrets, secret);
    await expect.poll(async () => atob(bundleOf(await configuration()))).not.toContain(revoked);
    const fingerprint = fingerprintOf(await env.client.get(Secrets, secret));
    for (const { server } of replicas) await expect.poll(() => servedCertificate(server)).toBe(fingerprint);
    await expect.poll(() => outcome(create({ replicas: 13 }))).toContain('unlucky');
  });
});

describe.concurrent('certificate files', () => {
  it('are reloaded with no failed request, and bad ones are passed over', async (context) => {
    const { expect } = context;
    const stage = await createStage(env, context);
    const [first, second] = [await issueFiles(env, stage, 'first'), await issueFiles(env, stage, 'second')];
    const folder = join(env.folder, stage.name);
    const savedOnWindows = Object.entries(first).map(([file, text]) => [
      file,
      `\ufeff${text.replaceAll('\n', '\r\n')}`,
    ]);
    await mount(folder, Object.fromEntries(savedOnWindows));
    const { server } = await stage.start(stage.unlucky, { certificate: { folder } });

    await mount(folder, { ...first, 'tls.crt': second['tls.crt'] });
    await expect.poll(() => stage.lines.join()).toContain('the key does not match the certificate');
    await expect(stage.create({ replicas: 13 })).rejects.toThrow('unlucky');

    await mount(folder, second);
    const isRenewed = async () =>
      (await servedCertificate(server)) === new X509Certificate(second['tls.crt']).fingerprint256;
    expect(await sendLoad(stage, isRenewed)).toEqual([]);
    await expect(stage.create({ replicas: 13 })).rejects.toThrow('unlucky');
  });

  it('that are missing or for another address stop the start', async (context) => {
    const { expect } = context;
    const stage = await createStage(env, context);
    const folder = join(env.folder, stage.name);
    await expect(stage.start(stage.unlucky, { certificate: { folder } })).rejects.toThrow(/ENOENT.*tls\./);
    await mount(folder, await issueFiles(env, stage, 'files'));
    const reachedAt = { url: 'https://localhost' };
    await expect(stage.start(() => {}, { certificate: { folder }, reachedAt })).rejects.toThrow(
      'names lack localhost',
    );
  });
});
