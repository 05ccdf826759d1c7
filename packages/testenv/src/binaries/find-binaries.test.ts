import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { dump } from 'js-yaml';
import { findBinaries } from './find-binaries.ts';

const BASICS = ['etcd', 'kube-apiserver', 'kubectl'];
const BUILD = `1.34.3-${process.platform}-${process.arch}`;
let root, environment, server, served, origin;

beforeEach(async () => {
  root = mkdtempSync(join(tmpdir(), 'binaries-'));
  served = new Map();
  server = createServer(({ url }, response) =>
    response.writeHead(served.has(url) ? 200 : 404).end(served.get(url)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${server.address().port}`;
  environment = {
    PATH: join(root, 'path'),
    KEELSON_TESTENV_CACHE: join(root, 'cache'),
    KEELSON_TESTENV_INDEX: `${origin}/index`,
  };
});

afterEach(() => {
  server.close();
  rmSync(root, { recursive: true });
});

function addPrograms(folder, names, script = '') {
  mkdirSync(join(root, folder), { recursive: true });
  for (const name of names) writeFileSync(join(root, folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
}

function addInstaller(name, ending = '') {
  addPrograms('conda-files', [...BASICS, 'kube-scheduler']);
  const script = `PATH=/usr/bin:/bin; echo "$@" >> ${root}/calls; mkdir "$5"; cp -R ${root}/conda-files "$5/bin"; ${ending}`;
  addPrograms('path', [name], script);
}

function publishRelease({ hash } = {}) {
  addPrograms('controller-tools/envtest', BASICS, '# released');
  const archive = execFileSync('tar', ['-czf', '-', '-C', root, 'controller-tools']);
  const platform = `${process.platform}-${process.arch.replace('x64', 'amd64')}`;
  const release = (version) => [
    version,
    {
      [`envtest-${version}-${platform}.tar.gz`]: {
        hash: hash ?? createHash('sha512').update(archive).digest('hex'),
        selfLink: `${origin}/${version}`,
      },
    },
  ];
  const versions = ['v1.34.2', 'v1.34.10', 'v1.34.11-rc.0', 'v1.35.0'];
  served.set('/index', dump({ releases: Object.fromEntries(versions.map(release)) }));
  served.set('/v1.34.10', archive);
}

const installerCalls = () => readFileSync(join(root, 'calls'), 'utf8').trim().split('\n');

it('takes a chosen version only from the cache, and prefers the option to the variable', async () => {
  addPrograms('path', BASICS);
  addInstaller('micromamba');
  environment.KEELSON_TESTENV_VERSION = '1.30';
  expect((await findBinaries({ environment })).apiServer).toContain('conda-1.30.3-');
  expect((await findBinaries({ environment, kubernetesVersion: 'v1.32.1' })).apiServer).toContain(
    'conda-1.32.1-',
  );
  expect(installerCalls().map((call) => /kubernetes-server=(\S+)/.exec(call)[1])).toEqual([
    '1.30.3',
    '1.32.1',
  ]);
});

it.each([1.3, '1.3', 'latest', '1.30.3/../..', ''])('refuses the version %j', async (kubernetesVersion) => {
  await expect(findBinaries({ environment, kubernetesVersion })).rejects.toThrow('kubernetesVersion must be');
});

it('takes each program from KUBEBUILDER_ASSETS, then PATH, and skips what cannot be run', async () => {
  addPrograms('assets', ['etcd']);
  writeFileSync(join(root, 'assets/kubectl'), '');
  mkdirSync(join(root, 'assets/kube-apiserver'));
  addPrograms('path', BASICS);
  const found = await findBinaries({
    environment: { ...environment, KUBEBUILDER_ASSETS: join(root, 'assets') },
  });
  expect(found).toEqual({
    etcd: join(root, 'assets/etcd'),
    apiServer: join(root, 'path/kube-apiserver'),
    kubectl: join(root, 'path/kubectl'),
  });
});

it('says what is missing and what to install', async () => {
  addPrograms('path', BASICS);
  await expect(findBinaries({ environment, controllerManager: true })).rejects.toThrow(
    /^Could not find kube-controller-manager\. Install micromamba.*kubernetes-server=1\.34\.3.*KUBEBUILDER_ASSETS/,
  );
});

describe('from conda-forge', () => {
  it.each(['micromamba', 'mamba', 'conda'])('fills the cache with %s', async (name) => {
    addInstaller(name);
    const { scheduler } = await findBinaries({ environment, scheduler: true });
    expect(scheduler).toBe(join(root, `cache/conda-${BUILD}/bin/kube-scheduler`));
    expect(installerCalls()).toEqual([
      expect.stringMatching(
        /--override-channels -c conda-forge kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd$/,
      ),
    ]);
  });

  it('installs once for many first starts, and none sees a half-filled cache', async () => {
    addInstaller('micromamba', 'sleep 0.3; echo complete > "$5/bin/etcd"');
    const read = async () => readFileSync((await findBinaries({ environment })).etcd, 'utf8');
    expect(await Promise.all(Array.from({ length: 8 }, read))).toEqual(Array(8).fill('complete\n'));
    expect(installerCalls()).toHaveLength(1);
    expect(readdirSync(join(root, 'cache'))).toEqual([`conda-${BUILD}`]);
  });

  it('waits for a live lock until aborted, and takes over an abandoned one', async () => {
    addInstaller('micromamba');
    const lock = join(root, `cache/conda-${BUILD}.lock`);
    mkdirSync(join(lock, 'staged-half-done'), { recursive: true });
    await expect(findBinaries({ environment, signal: AbortSignal.timeout(150) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    utimesSync(lock, 0, 0);
    await findBinaries({ environment });
    expect(readdirSync(join(root, 'cache'))).toEqual([`conda-${BUILD}`]);
  });

  it('keeps nothing of a failed install, and reports every source', async () => {
    addInstaller('micromamba', 'echo "disk full" >&2; exit 1');
    await expect(findBinaries({ environment })).rejects.toThrow(
      /micromamba failed: disk full\nThe envtest download failed: .*404/,
    );
    expect(readdirSync(join(root, 'cache'))).toEqual([]);
  });
});

describe('from the envtest release', () => {
  it('unpacks the newest patch release once', async () => {
    publishRelease();
    const { apiServer } = await findBinaries({ environment });
    expect(readFileSync(apiServer, 'utf8')).toContain('released');
    expect(basename(dirname(apiServer))).toBe(`envtest-${BUILD}`);
    served.clear();
    expect(await findBinaries({ environment })).toMatchObject({ apiServer });
  });

  it('refuses an archive with the wrong checksum', async () => {
    publishRelease({ hash: 'abc' });
    await expect(findBinaries({ environment })).rejects.toThrow('checksum');
    expect(readdirSync(join(root, 'cache'))).toEqual([]);
  });

  it('says so if the index has nothing for this platform', async () => {
    served.set('/index', 'releases: {}');
    await expect(findBinaries({ environment })).rejects.toThrow('lists no v1.34.x release');
  });
});
