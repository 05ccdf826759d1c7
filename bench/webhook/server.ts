// One contender of the admission benchmark, in a process of its own.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { connect, Pods } from '@keelson/core';
import { Manager } from '@keelson/runtime';
import { WebhookServer } from '@keelson/webhook';
import type { V1Pod } from '@kubernetes/client-node';

const [contender, folder = '', port, kubeconfigPath] = process.argv.slice(2);
const host = '127.0.0.1';

const problemsOf = (pod: V1Pod): string[] =>
  (pod.spec?.containers ?? [])
    .filter(({ image }) => image?.endsWith(':latest'))
    .map(({ name }) => `pin ${name}`);

if (contender === 'Keelson') {
  const client = await connect({ path: kubeconfigPath });
  const webhooks = new WebhookServer({
    client,
    name: 'bench',
    host,
    port: Number(port),
    reachedAt: { url: `https://${host}:${port}` },
    certificate: { folder },
    register: 'none',
    registry: new Manager({ client }).registry,
  });
  webhooks.validate(Pods, problemsOf);
  webhooks.mutate(Pods, ({ metadata }) => {
    if (metadata?.labels) metadata.labels['admitted'] = 'yes';
  });
  void webhooks.run();
  await webhooks.ready();
  process.send?.('ready');
} else {
  const credentials = {
    cert: readFileSync(join(folder, 'tls.crt')),
    key: readFileSync(join(folder, 'tls.key')),
  };
  const patch = btoa(JSON.stringify([{ op: 'add', path: '/metadata/labels/admitted', value: 'yes' }]));
  const server = createServer({ ...credentials, keepAliveTimeout: 120_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      const { apiVersion, kind, request: review } = JSON.parse(Buffer.concat(chunks).toString());
      const verdict = request.url?.startsWith('/mutate')
        ? { allowed: true, patchType: 'JSONPatch', patch }
        : { allowed: problemsOf(review.object).length === 0 };
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, ...verdict } }));
    });
  });
  server.listen(Number(port), host, () => process.send?.('ready'));
}
process.once('disconnect', () => process.exit());
