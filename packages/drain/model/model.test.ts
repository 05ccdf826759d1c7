import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { playCase } from './scenario.ts';

async function importBuild(source) {
  const files = ['index.ts', 'node/run-drain.ts', 'live/watches.ts'];
  return Object.assign({}, ...(await Promise.all(files.map((file) => import(join(source, file))))));
}

const drain = await importBuild(join(import.meta.dirname, '../src'));
const CASES = Number(process.env['KEELSON_MODEL_CASES'] ?? 2000);
const seeds = Array.from({ length: CASES }, (_, index) => index + 1);

it(`keeps its invariants in ${CASES} seeded drains`, { timeout: CASES * 100 }, async () => {
  const failures = [];
  const outcomes = {};
  for (const seed of seeds) {
    const { outcome, broken } = await playCase(drain, seed).catch((error) => ({
      outcome: 'crashed',
      broken: [error.stack],
    }));
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    if (broken.length > 0) failures.push({ seed, outcome, broken });
  }
  expect(failures.slice(0, 10)).toEqual([]);
  // A drain that always failed would keep the invariants too.
  expect(outcomes['drained']).toBeGreaterThan(CASES * 0.4);
  expect(Object.keys(outcomes)).toEqual(
    expect.arrayContaining([
      'node deleted',
      'timeout',
      'aborted',
      'refused',
      'uncordoned',
      'returning',
      'replacement-not-ready',
    ]),
  );
});

/** A copy of the package, with passages of its source replaced. */
function importMutant(edits) {
  const folder = mkdtempSync(join(tmpdir(), 'drain-mutant-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(import.meta.dirname, '../src'), join(folder, 'src'), { recursive: true });
  symlinkSync(join(import.meta.dirname, '../node_modules'), join(folder, 'node_modules'));
  for (const [file, passage, replacement] of edits) {
    const path = join(folder, 'src', file);
    const source = readFileSync(path, 'utf8');
    expect(source, `${file} has changed, so update this mutant`).toContain(passage);
    writeFileSync(path, source.replace(passage, replacement));
  }
  return importBuild(join(folder, 'src'));
}

async function findsFault(api, invariant, options = {}) {
  for (const seed of seeds) if ((await playCase(api, seed, options)).broken.includes(invariant)) return true;
  return false;
}

describe('the model finds the fault', { timeout: 120_000 }, () => {
  it.each([
    [
      'filters see a surged pod without its label and owner',
      [['filters/classifier.ts', 'runChain(chain, beforeSurge(pod)', 'runChain(chain, pod']],
      'it resolved with a pod that must leave',
    ],
    [
      'a 404 or 409 makes a pod gone for good',
      [
        ['evict/remove-pod.ts', 'await untilAborted(tracker.relist(), signal);', 'tracked.isGone = true;'],
        ['evict/pod-tracker.ts', 'if (known?.wasGone)', 'if (false)'],
        ['evict/eviction-loop.ts', 'remaining.length === 0 && ', ''],
      ],
      'it resolved with a pod that must leave',
    ],
    [
      'a late pod is evicted without a look at the node',
      [['evict/pod-tracker.ts', 'if (this.hasStarted) this.#drain.liveNode.invalidate();', '']],
      'it evicted from a node that it had not cordoned',
    ],
    [
      'a failed drain does not put surged pods back',
      [['surge/surge.ts', 'if (!drain.isPaused) await', 'if (false) await']],
      'it left a surged pod out',
    ],
  ])('when %s', async (_name, edits, invariant) => {
    expect(await findsFault(await importMutant(edits), invariant)).toBe(true);
  });

  it("when a gateway's 404 counts as NotFound", async () => {
    expect(await findsFault(drain, 'it reported a live node as deleted', { gatewayReason: 'NotFound' })).toBe(
      true,
    );
  });
});
