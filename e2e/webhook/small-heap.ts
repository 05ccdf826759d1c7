import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { Secrets } from '@keelson/core';
import { defineCustomResource, installCrd } from '@keelson/crd';
import { getFreePort } from '@keelson/testenv';
import { z } from 'zod';

/** Starts a server in a process with a heap of 256 MB. Resolves to a function that sends it a review. */
export async function startInSmallHeap(env, { onTestFinished }) {
  const port = await getFreePort();
  const reachedAt = { url: `https://127.0.0.1:${port}` };
  const spec = z.looseObject({});
  const names = { group: 'heap.test', kind: 'Thing', plural: 'things' };
  const Things = defineCustomResource({ ...names, storage: 'v1', versions: { v1: { spec }, v2: { spec } } });
  await installCrd(env.client, Things, { conversion: reachedAt });
  const secret = { namespace: 'default', name: 'heap' };
  const options = { name: 'heap', host: '127.0.0.1', port, reachedAt, certificate: { secret } };
  const program = `
    import { connect, sleep } from '@keelson/core';
    import { WebhookServer } from '@keelson/webhook';
    const [path, options] = JSON.parse(process.argv[1]);
    const server = new WebhookServer({ client: await connect({ path }), ...options });
    const Things = { apiVersion: 'heap.test/v1', kind: 'Thing', plural: 'things', namespaced: true };
    server.mutate(Things, async ({ spec }) => (await sleep(100), spec.list.push(1)), { timeoutMs: 29_000 });
    const copy = ({ spec }) => ({ spec });
    server.convert(Things, { v2: { toHub: copy, fromHub: copy } }, { hub: 'v1' });
    void server.run();
    await server.ready();
    console.log('ready');`;
  const args = [
    '--max-old-space-size=256',
    '--input-type=module',
    '--eval',
    program,
    JSON.stringify([env.kubeconfigPath, options]),
  ];
  const child = spawn(process.execPath, args, {
    cwd: import.meta.dirname,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  const ca = atob((await env.client.get(Secrets, secret)).data['ca.crt']);
  return async (path, review) => {
    const sent = request({ host: '127.0.0.1', port, ca, agent: false, method: 'POST', path });
    const [reply] = await once(sent.end(JSON.stringify(review)), 'response');
    return (await json(reply)).response;
  };
}
