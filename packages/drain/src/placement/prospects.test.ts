import { expect, it } from 'vitest';
import { clientFor, readyNode, workload } from '../plan/cluster.test-support.ts';
import { Prospects } from './prospects.ts';

const context = { isDraining: (name) => name === 'n1', signal: new AbortController().signal };
const nodes = [readyNode('n1'), readyNode('n2')];
const large = (app, places = 'n1') => workload(app, places, { cpu: '3' });

it.for([
  [403, 'pods "web-x" is forbidden: violates PodSecurity "restricted:latest"', 'refused'],
  [400, 'admission webhook "images.example.com" denied the request', 'refused'],
  [500, 'Internal error occurred: failed calling webhook "mesh.example.com"', 'refused'],
  [403, 'pods is forbidden: User "a" cannot create resource "pods" in API group ""', 'beside', true],
  [400, 'admission webhook "old.example.com" does not support dry run', 'beside', true],
])('takes a %i, %s, for %s', async ([code, message, place, isUnchecked = false]) => {
  const web = large('web');
  const prospects = new Prospects(clientFor([...nodes, ...web], { code, message }), context);
  const prospect = await prospects.of(web.at(-1), { surges: true });
  expect([prospect.place, 'unchecked' in prospect]).toEqual([place, isUnchecked]);
});

it('does not take an outage of the server for an answer, and asks again', async () => {
  const web = large('web');
  const refusal = { code: 503, message: 'unavailable' };
  const prospects = new Prospects(clientFor([...nodes, ...web], refusal), context);
  await expect(prospects.of(web.at(-1), { surges: false })).rejects.toMatchObject({ code: 503 });
  refusal.code = 403;
  expect((await prospects.of(web.at(-1), { surges: false })).place).toBe('refused');
});

it('sees room that was taken since its last answer', async () => {
  const web = large('web');
  const objects = [...nodes, ...web];
  const prospects = new Prospects(clientFor(objects), context);
  const ask = async () => (await prospects.of(web.at(-1), { surges: false })).place;
  expect(await ask()).toBe('after');
  objects.push(...large('rival', 'n2'));
  expect(await ask()).toBe('no-room');
});

it('promises the last room to neither of two pods that are asked about together', async () => {
  const [a, b] = [large('a'), large('b')];
  const prospects = new Prospects(clientFor([...nodes, ...a, ...b]), context);
  const answers = await Promise.all([a, b].map((own) => prospects.of(own.at(-1), { surges: false })));
  expect(answers.map(({ place }) => place)).toEqual(['unknown', 'unknown']);
});
