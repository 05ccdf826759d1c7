import { execFileSync, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { CustomResourceDefinitions, Leases, Namespaces, ServiceAccounts } from '@keelson/core';
import { startTestEnv } from '@keelson/testenv';
import { describe, it } from 'vitest';
import { buildCrd } from '../support/widgets.ts';

const processesWith = (text) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(text));

describe.concurrent('several control planes at once', () => {
  it('stop() leaves no process or file, and may be called again', async ({ expect }) => {
    const env = await startTestEnv({
      controllerManager: true,
      crds: [buildCrd()],
      args: { controllerManager: { 'leader-elect': true } },
    });
    await env.client.get(Leases, { namespace: 'kube-system', name: 'kube-controller-manager' });
    // The CRDs are stored before the controllers' first write, so the garbage collector knows them from its start.
    const crd = await env.client.get(CustomResourceDefinitions, buildCrd().metadata);
    const account = await env.client.get(ServiceAccounts, { namespace: 'default', name: 'default' });
    expect(Number(crd.metadata.resourceVersion)).toBeLessThan(Number(account.metadata.resourceVersion));
    expect(processesWith(env.folder).join('\n')).toMatch(/etcd/);
    await Promise.all([env.stop(), env.stop()]);
    expect(processesWith(env.folder)).toEqual([]);
    expect(existsSync(env.folder)).toBe(false);
    await expect(env.client.list(Namespaces)).rejects.toThrow('closed');
    await expect(env.restartApiServer()).rejects.toThrow('stopped');
  });

  it.for(['is killed with SIGKILL', 'forgets to stop it'])(
    'each survives Ctrl-C, but not a parent that %s',
    async (how, context) => {
      const { expect } = context;
      const program = `
      import { startTestEnv } from '@keelson/testenv';
      const { client, folder } = await startTestEnv();
      process.on('SIGINT', () => client.request({ method: 'GET', path: '/livez' }).then(() => 'up', () => 'down').then(console.log));
      console.log(folder);
      process.stdin.resume();`;
      const parent = spawn(process.execPath, ['--input-type=module', '-e', program], {
        cwd: import.meta.dirname,
        detached: true,
        stdio: ['pipe', 'pipe', 'inherit'],
      });
      context.onTestFinished(() => void parent.kill('SIGKILL'));
      const folder = String((await once(parent.stdout, 'data'))[0]).trim();
      expect(processesWith(folder).join('\n')).toMatch(/kube-apiserver/);
      // A terminal sends Ctrl-C to the whole process group.
      process.kill(-Number(parent.pid), 'SIGINT');
      expect(String((await once(parent.stdout, 'data'))[0]).trim()).toBe('up');
      if (how.includes('SIGKILL')) parent.kill('SIGKILL');
      else parent.stdin.end();
      await once(parent, 'exit');
      await expect.poll(() => processesWith(folder), { interval: 200 }).toEqual([]);
      expect(existsSync(folder)).toBe(false);
    },
  );

  it.for(['etcd', 'apiServer'])(
    'a bad flag for %s fails the start with its complaint',
    async (component, { expect }) => {
      const name = `marker-${randomInt(2 ** 40)}`;
      const args = { etcd: { 'initial-cluster-token': name }, apiServer: { 'etcd-prefix': name } };
      args[component]['no-such-flag'] = 1;
      await expect(startTestEnv({ args })).rejects.toThrow(/ended \(exit code \d\)[^]*no-such-flag/);
      expect(processesWith(name)).toEqual([]);
    },
  );

  it('an abort ends the start with its reason', async ({ expect }) => {
    const name = `marker-${randomInt(2 ** 40)}`;
    const controller = new AbortController();
    // With no etcd behind it, the API server never gets ready.
    const args = { apiServer: { 'etcd-prefix': name, 'etcd-servers': 'unix://nothing.sock' } };
    const starting = startTestEnv({ args, signal: controller.signal }).catch((error) => error);
    await expect.poll(() => processesWith(name), { timeout: 120_000, interval: 200 }).toHaveLength(1);
    controller.abort('enough');
    expect(await starting).toBe('enough');
    expect(processesWith(name)).toEqual([]);
  });
});
