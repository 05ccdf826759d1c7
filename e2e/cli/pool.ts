import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Leases } from '@keelson/core';

/** A stage with a Lease of its own, and a hook that logs its node and then waits for `release()`. */
export async function poolOn(stage, keelson, { onTestFinished }) {
  const folder = await mkdtemp(join(tmpdir(), 'keelson-roll-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const scope = ['-l', `stage=${stage.namespace}`, '--lease', `${stage.namespace}/roll`];
  const log = `echo "$KEELSON_NODE" >> ${folder}/log`;
  return {
    ...stage,
    scope,
    folder,
    log,
    logAndWait: `${log}; while [ -d ${folder} ] && [ ! -e ${folder}/go ]; do sleep 0.1; done`,
    release: () => writeFile(join(folder, 'go'), ''),
    logged: async () =>
      (await readFile(join(folder, 'log'), 'utf8').catch(() => '')).split('\n').filter(Boolean),
    roll: (run, exec, ...args) =>
      keelson('roll', ...scope, '--run', run, '--exec', exec, '--await-reboot=false', ...args),
    isCordoned: async (name) => (await stage.getNode(name)).spec.unschedulable === true,
    holder: async () => (await stage.client.get(Leases, stage.key('roll'))).spec.holderIdentity,
  };
}
