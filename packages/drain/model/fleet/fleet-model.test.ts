import { describe, expect, it, onTestFinished } from 'vitest';
import { PHASES } from '../../src/fleet/phases.ts';
import { GUARD } from './pool.ts';
import {
  HOOK_ON_LEAVING,
  IGNORED_OTHERS,
  playRoll,
  ROLLED_NEW,
  SCALED_DOWN,
  TOO_MANY_OUT,
} from './scenario.ts';

const CASES = Number(process.env['KEELSON_FLEET_CASES'] ?? 100);
const seedsUpTo = (length) => Array.from({ length }, (_, index) => index + 1);

it(`keeps its invariants in ${CASES} seeded rolls`, { timeout: CASES * 1000 }, async () => {
  const failures = [];
  const counts = {};
  for (const seed of seedsUpTo(CASES)) {
    const { broken, seen } = await playRoll(seed).catch((error) => ({ broken: [error.stack], seen: [] }));
    for (const event of seen) counts[event] = (counts[event] ?? 0) + 1;
    if (broken.length > 0) failures.push({ seed, broken });
  }
  expect(failures.slice(0, 10)).toEqual([]);
  // A roll that never moved would keep the invariants too.
  expect(counts['finished']).toBeGreaterThan(CASES * 0.5);
  expect(Object.keys(counts)).toEqual(
    expect.arrayContaining(['replaced', 'not-replaced', 'joined', 'missing', 'killed', 'a rival', 'stalled']),
  );
});

async function findsFault(invariant, sabotage = {}) {
  for (const seed of seedsUpTo(500))
    if ((await playRoll(seed, sabotage)).broken.includes(invariant)) return true;
  return false;
}

/** A client that shows each object through `change`, and hides those for which that returns nothing. */
const seenThrough = (change) => (client, runId) => ({
  get: async (...call) => change(await client.get(...call), runId),
  patch: async (...call) => change(await client.patch(...call), runId),
  async list(...call) {
    const list = await client.list(...call);
    return { ...list, items: list.items.flatMap((object) => change(object, runId) ?? []) };
  },
  async *watch(...call) {
    for await (const event of client.watch(...call)) yield { ...event, object: change(event.object, runId) };
  },
});

const withoutRivals = (object, runId) =>
  (object.metadata.labels?.['drain.keelson.dev/run'] ?? runId) === runId ? object : undefined;

const withoutRemovalTaints = (object) => ({
  ...object,
  spec: { ...object.spec, taints: object.spec.taints?.filter(({ effect }) => effect !== 'NoSchedule') },
});

const withoutGuards = (client) => ({
  patch(resource, key, patch, options) {
    delete patch.body.metadata.annotations?.[GUARD];
    return client.patch(resource, key, patch, options);
  },
});

const forgetRecords = (pool) => {
  for (const { metadata } of pool.all('leases')) pool.remove('leases', metadata.name);
};

describe('the model finds the fault', { timeout: 300_000 }, () => {
  it('when a removed node frees its slot', async () => {
    const { replacing } = PHASES;
    onTestFinished(() => void (PHASES.replacing = replacing));
    PHASES.replacing = async () => 'settling';
    expect(await findsFault(TOO_MANY_OUT)).toBe(true);
  });

  it.each([
    ['a late reboot is not awaited', TOO_MANY_OUT, { options: { awaitReboot: false } }],
    ['two calls do not take turns', TOO_MANY_OUT, { client: seenThrough(withoutRivals) }],
    [
      'a node that is being removed takes no slot',
      IGNORED_OTHERS,
      { client: seenThrough(withoutRemovalTaints) },
    ],
    [
      'a node that is being removed is rolled',
      HOOK_ON_LEAVING,
      { client: seenThrough(withoutRemovalTaints) },
    ],
    ['the node is not marked against scale-down', SCALED_DOWN, { client: withoutGuards }],
    ["the run's record is lost with its process", ROLLED_NEW, { onKill: forgetRecords }],
  ])('when %s', async (_name, invariant, sabotage) => {
    expect(await findsFault(invariant, sabotage)).toBe(true);
  });
});
