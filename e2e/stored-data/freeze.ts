// Captures what this checkout really stores in a cluster, as the fixtures of a release.
import { mkdir, writeFile } from 'node:fs/promises';
import { startTestEnv } from '@keelson/testenv';
import { CRDS } from '../hvpa/support/crds.ts';
import { captureRetired, captureRoll, captureStep, captureSurge } from './capture/drain.ts';
import { captureHvpa, captureScaling } from './capture/hvpa.ts';
import { captureLease } from './capture/lease.ts';
import { captureWebhook } from './capture/webhook.ts';
import { captureWrites } from './capture/writes.ts';
import { frozenPath } from './releases.ts';

const CAPTURES = {
  surge: captureSurge,
  step: captureStep,
  draining: captureRoll('draining'),
  hook: captureRoll('hook'),
  recovering: captureRoll('recovering'),
  settling: captureRoll('settling'),
  retired: captureRetired,
  lease: captureLease,
  hvpa: captureHvpa,
  scaling: captureScaling,
  webhook: captureWebhook,
  writes: captureWrites,
};

const [release] = process.argv.slice(2);
if (!release || !/^[0-9a-f]{7,}$/.test(release))
  throw new TypeError('Pass the short hash of the released commit.');
// Not recursive, so that it refuses a release that is already frozen.
await mkdir(frozenPath(release));

const env = await startTestEnv({ controllerManager: true, scheduler: true, crds: CRDS });
try {
  for (const [name, capture] of Object.entries(CAPTURES)) {
    const stored = { objects: await capture(env.client, `captured-${name}`), capturedAt: new Date() };
    await writeFile(frozenPath(release, `${name}.json`), `${JSON.stringify(stored, null, 1)}\n`);
  }
} finally {
  await env.stop();
}
