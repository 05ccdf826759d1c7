import { describe, expect, it } from 'vitest';
import { Pods } from '../objects/built-in-resources.ts';
import { listWatch } from '../watch/list-watch.ts';
import { createClientFromTransport } from './create-client.ts';

const builtIn = (metadata, items) => ({ kind: 'PodList', apiVersion: 'v1', metadata, items });
const custom = (metadata, items) => ({ apiVersion: 'v1', items, kind: 'PodList', metadata });

/** Serves three pages of one item each, and notes each request in `steps`. */
function pagedClient(layout, steps: string[] = []) {
  return createClientFromTransport({
    async send({ query }) {
      const page = Number(query.get('continue'));
      steps.push(`request ${page}`);
      const metadata = { resourceVersion: '7', continue: page < 2 ? String(page + 1) : undefined };
      const items = [{ metadata: { name: String(page), labels: { continue: 'no-token' } } }];
      return { status: 200, headers: {}, body: JSON.stringify(layout(metadata, items)) };
    },
    stream: () => new Promise(() => {}),
    close() {},
  });
}

describe.each([builtIn, custom])('a paged list in the layout %o', (layout) => {
  it('is transformed once per item, while the next page is on its way', async () => {
    const steps: string[] = [];
    const transform = (pod) => (steps.push(`transform ${pod.metadata.name}`), pod);
    for await (const { type } of listWatch(pagedClient(layout, steps), Pods, { transform })) {
      if (type === 'synced') break;
    }
    expect(steps).toEqual([
      'request 0',
      'request 1',
      'transform 0',
      'request 2',
      'transform 1',
      'transform 2',
    ]);
  });

  it('is refused if the items of a page are not a list', async () => {
    const client = pagedClient((metadata) => layout(metadata, {}));
    await expect(client.list(Pods)).rejects.toMatchObject({ code: 'EBADREPLY' });
  });
});

it('transforms the list of a client that is not ours', async () => {
  const client = { ...pagedClient(builtIn), list: () => pagedClient(builtIn).list(Pods) };
  const events = listWatch(client, Pods, { transform: (pod) => ({ ...pod, kind: 'Slim' }) });
  expect((await events.next()).value).toMatchObject({ object: { kind: 'Slim' } });
});
