import { isDeepStrictEqual } from 'node:util';
import { ClientBackedDryRunGetter, createDryRunClient } from '@keelson/apiclient';
import { ConfigMaps, getIfExists } from '@keelson/core';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createNamespace } from '../support/namespace.ts';
import { useTestEnv } from '../support/test-env.ts';
import { buildCrd } from '../support/widgets.ts';
import { perform, SHAPES, slotsOf, steps } from './write-sequences.ts';

const numRuns = Number(process.env.WRITE_SEQUENCES ?? 12);
const seed = Number(process.env.WRITE_SEED ?? 23);
const APPLIES = ['apply', 'rival', 'child'];

const env = useTestEnv({ crds: [buildCrd()] });

/** Runs a step, and reads the object before and after it. */
async function observe(client, shape, scene, step) {
  const read = () => getIfExists(client, shape.resource, scene.key);
  const before = await read();
  const { result, error } = await perform(client, shape, scene, step).then(
    (value) => ({ result: value }),
    (failure) => ({ error: failure.code ?? failure.name }),
  );
  return { before, result, error, after: await read() };
}

function isSame(a, b) {
  const [one, other] = [a, b].map(
    (object) =>
      object && { ...object, metadata: { ...object.metadata, resourceVersion: '', managedFields: [] } },
  );
  return isDeepStrictEqual(one, other);
}

/**
 * `holders` says who wrote each slot: the last to change it, and whoever has applied that value since. A list entry
 * has holders of its own, under `entry <slot>`: the one who added it, and whoever has applied it since.
 */
function checkInvariants(shape, holders, { write, slots, index }, { before, result, error, after }) {
  if (!before) holders.clear();
  if (error) {
    expect([404, 409, 422, 'TerminatingError']).toContain(error);
    return expect(isSame(before, after), 'a refused write changes nothing').toBe(true);
  }
  if (write === 'prune') {
    const mayGo = holders.has('child') && !holders.has('retained') && !before.metadata.deletionTimestamp;
    return expect([result.changed, !isSame(before, after)]).toEqual([mayGo, mayGo]);
  }
  if (!result) return undefined;
  const outcome = before ? (isSame(before, after) ? 'unchanged' : 'updated') : 'created';
  expect(result).toMatchObject({ outcome, changed: outcome !== 'unchanged', object: after });

  const old = slotsOf(shape, before);
  const named = write === 'createOrRetain' && before ? {} : slots;
  const expected = { ...old, ...named };
  const isApply = APPLIES.includes(write);
  const holdsAlone = (part) => isDeepStrictEqual(holders.get(part), new Set([write]));
  for (const slot of Object.keys(expected)) {
    const entry = shape.isList && !slot.startsWith('label') ? `entry ${slot}` : slot;
    if (slot in named) {
      if (!(slot in old)) holders.set(entry, new Set([write]));
      if (named[slot] !== old[slot]) holders.set(slot, new Set([write]));
      if (isApply) for (const part of [slot, entry]) holders.get(part).add(write);
    } else if (isApply || write === 'createOrUpdate') {
      if (holdsAlone(entry)) delete expected[slot];
      else if (holdsAlone(slot)) expected[slot] = '';
      if (isApply) for (const part of [slot, entry]) holders.get(part).delete(write);
    }
  }
  // The server records no manager for an object that is created empty.
  if (write === 'createOrRetain' && !before && after.metadata.managedFields) holders.set('retained', true);
  if (write === 'child') holders.set('child', true);
  return expect(slotsOf(shape, after), `at step ${index}`).toEqual(expected);
}

const summaryOf = (shape, { result, error, after }) => ({
  error,
  outcome: result?.outcome ?? result?.changed,
  slots: after && slotsOf(shape, after),
  isTerminating: Boolean(after?.metadata.deletionTimestamp),
});

test.concurrent.for(SHAPES)(
  "on a $resource.kind, a write stores what it names and removes only its caller's, and the fake and a preview agree",
  { timeout: 120_000 + numRuns * 2000 },
  async (shape) => {
    const property = fc.asyncProperty(steps, fc.nat(8), async (sequence, previewFrom) => {
      const namespace = await createNamespace(env.client);
      const owner = await env.client.create(ConfigMaps, { metadata: { namespace, name: 'owner' } });
      const scene = { owner, key: { namespace, name: 'subject' } };
      const fake = createDryRunClient({ objects: [owner] });
      const [holders, previewed] = [new Map(), new Map()];
      for (const [index, step] of sequence.entries()) {
        if (index === previewFrom % sequence.length) {
          const preview = createDryRunClient({ getter: new ClientBackedDryRunGetter(env.client) });
          for (const later of sequence.slice(index))
            previewed.set(later, await observe(preview, shape, scene, later));
        }
        const real = await observe(env.client, shape, scene, step);
        checkInvariants(shape, holders, { ...step, index }, real);
        const expected = summaryOf(shape, real);
        expect(
          summaryOf(shape, await observe(fake, shape, scene, step)),
          `the fake, at step ${index}`,
        ).toEqual(expected);
        const seen = previewed.get(step);
        if (!seen) continue;
        // Without the server's defaults, a write that only leaves them out looks like a change.
        const isExcused =
          seen.result?.unverified && seen.result.outcome === 'updated' && expected.outcome === 'unchanged';
        expect(summaryOf(shape, seen), `the preview, at step ${index}`).toEqual(
          isExcused ? { ...expected, outcome: 'updated' } : expected,
        );
      }
    });
    // Shrinking would take minutes on a server, and the message names the step.
    await fc.assert(property, { seed, numRuns, endOnFailure: true });
  },
);
