import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';

const COUNT = 300;
// One character beyond Latin-1 doubles the size of a text on the heap.
const data = JSON.stringify({ value: `€${'x'.repeat(2 ** 20)}` });

function* page(query) {
  const from = Number(query.get('continue'));
  const to = Math.min(COUNT, from + Number(query.get('limit') ?? COUNT));
  yield `{"metadata":${JSON.stringify({ continue: to < COUNT ? String(to) : undefined })},"items":[`;
  for (let index = from; index < to; index++)
    yield `${index > from ? ',' : ''}{"metadata":{"name":"c${index}"},"data":${data}}`;
  yield ']}';
}

it('with a 256 MB heap, refuses a reply of 300 MB, and lists the same in smaller pages', async (context) => {
  const server = createServer(({ url }, response) =>
    Readable.from(page(new URL(url, 'http://localhost').searchParams)).pipe(response),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.onTestFinished(() => server.close().closeAllConnections());
  const program = `
    import { ConfigMaps, createClient, listWatch } from ${JSON.stringify(new URL('../index.ts', import.meta.url))};
    import { KubeConfig } from '@kubernetes/client-node';
    const config = new KubeConfig();
    config.loadFromClusterAndUser({ name: 'a', server: process.argv[1], skipTLSVerify: true }, { name: 'a' });
    const client = createClient(config);
    await client.request({ method: 'GET', path: '/all' }).catch((error) => console.log(error.message));
    let count = 0;
    for await (const { type } of listWatch(client, ConfigMaps, { transform: ({ metadata }) => ({ metadata }) })) {
      if (type !== 'added') break;
      count++;
    }
    console.log(count);`;
  const flags = ['--max-old-space-size=256', '--input-type=module', '--eval', program];
  const url = `http://127.0.0.1:${server.address().port}`;
  const { stdout } = await promisify(execFile)(process.execPath, [...flags, url], {
    cwd: import.meta.dirname,
  });
  expect(stdout).toMatch(/^The reply to GET \S+\/all is over \d\d MiB\..*max-old-space-size\.\n300\n$/);
}, 120_000);
