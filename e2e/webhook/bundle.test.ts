import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { getFreePort } from '@keelson/testenv';
import { build as bundle } from 'esbuild';
import { it } from 'vitest';
import { findTool } from '../release/tools.ts';
import { useTestEnv } from '../support/test-env.ts';

const env = useTestEnv();

it('runs on Node 20 from a plain ESM bundle, adds no global, and lets the process end', async ({
  expect,
}) => {
  const outfile = join(env.folder, 'operator.mjs');
  const contents = `
    import { readFileSync } from 'node:fs';
    import { z } from 'zod';
    const globals = () => [globalThis, Reflect, Symbol, Object.prototype].flatMap(Object.getOwnPropertyNames);
    const before = new Set(globals());
    const { createClient } = await import('@keelson/core');
    const { defineCustomResource, installCrd } = await import('@keelson/crd');
    const { WebhookServer } = await import('@keelson/webhook');
    const [cluster, user, port] = JSON.parse(readFileSync(process.argv[2], 'utf8'));
    const client = createClient({
      getCurrentCluster: () => cluster,
      applyToHTTPSOptions: async (options) => Object.assign(options, user),
    });
    const versions = { v1: { spec: z.object({ size: z.int().default(1) }) } };
    const Things = defineCustomResource({ group: 'bundle.test', kind: 'Thing', plural: 'things', versions });
    await installCrd(client, Things);
    const webhooks = new WebhookServer({
      client, name: 'bundle', host: '127.0.0.1', port, reachedAt: { url: 'https://127.0.0.1:' + port },
      certificate: { secret: { namespace: 'default', name: 'bundle' } },
    });
    webhooks.mutate(Things, ({ spec }) => spec.size++);
    const controller = new AbortController();
    const running = webhooks.run(controller);
    await webhooks.ready();
    const { spec } = await client.create(Things, { metadata: { namespace: 'default', name: 'a' } });
    controller.abort();
    await running;
    console.log(JSON.stringify([spec, globals().filter((name) => !before.has(name))]));`;
  await bundle({
    stdin: { contents, resolveDir: import.meta.dirname },
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
  });
  const tls = {};
  await env.kubeConfig.applyToHTTPSOptions(tls);
  const user = {
    headers: tls.headers,
    ca: tls.ca?.toString(),
    cert: tls.cert?.toString(),
    key: tls.key?.toString(),
  };
  const settings = join(env.folder, 'operator.json');
  await writeFile(settings, JSON.stringify([env.kubeConfig.getCurrentCluster(), user, await getFreePort()]));
  const { stdout } = await promisify(execFile)(
    await findTool('node', /^v20\.(19|[2-9]\d)\./, 'nodejs=20'),
    [outfile, settings],
    { timeout: 100_000 },
  );
  expect(JSON.parse(stdout)).toEqual([{ size: 2 }, []]);
});
