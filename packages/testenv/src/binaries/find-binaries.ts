import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import type { Abortable } from '@keelson/core';
import { messageOf } from '@keelson/core/toolkit';
import { fillOnce } from './cache.ts';
import { condaPackages, installFromConda } from './conda.ts';
import { installEnvtestRelease, RELEASE_INDEX, RELEASED_PROGRAMS } from './envtest-release.ts';
import { findProgram } from './programs.ts';
import { DEFAULT_VERSION, resolveVersion } from './versions.ts';

/** Absolute paths. The last two are present if they were asked for. */
export interface Binaries {
  readonly etcd: string;
  readonly apiServer: string;
  readonly kubectl: string;
  readonly controllerManager?: string;
  readonly scheduler?: string;
}

export interface FindBinariesOptions extends Abortable {
  /** Also kube-controller-manager. */
  controllerManager?: boolean | undefined;
  /** Also kube-scheduler. */
  scheduler?: boolean | undefined;
  /**
   * Such as `'1.30.3'`, or `'1.30'` for the patch release that Keelson is tested on. Default: the variable
   * `KEELSON_TESTENV_VERSION`. With either, the programs come only from the cache, because those in
   * `KUBEBUILDER_ASSETS` or on `PATH` may be of any version. With neither, the cache is filled with 1.34.3.
   */
  kubernetesVersion?: string | undefined;
  /** The variables that say where to look. Default `process.env`. */
  environment?: Readonly<Record<string, string | undefined>> | undefined;
}

/**
 * Finds each program in `KUBEBUILDER_ASSETS`, on `PATH` or in the cache, which it fills from conda-forge or
 * else from the official envtest release. Any number of processes may call it at once. `startTestEnv` calls it;
 * call it yourself to download ahead of the tests.
 *
 * @example
 * // In a global setup, so that no test's timeout includes the download.
 * await findBinaries({ controllerManager: true, kubernetesVersion: '1.30' });
 */
export async function findBinaries(options: FindBinariesOptions = {}): Promise<Binaries> {
  const { environment = process.env, signal } = options;
  signal?.throwIfAborted();
  const wanted = Object.entries({
    etcd: 'etcd',
    apiServer: 'kube-apiserver',
    kubectl: 'kubectl',
    ...(options.controllerManager && { controllerManager: 'kube-controller-manager' }),
    ...(options.scheduler && { scheduler: 'kube-scheduler' }),
  });
  const cache = resolve(
    environment['KEELSON_TESTENV_CACHE'] ||
      join(environment['XDG_CACHE_HOME'] || join(homedir(), '.cache'), 'keelson-testenv'),
  );
  const pinned = resolveVersion(options.kubernetesVersion, environment);
  const version = pinned ?? DEFAULT_VERSION;
  const build = `${version}-${process.platform}-${process.arch}`;
  const condaPrefix = join(cache, `conda-${build}`);
  const releaseFolder = join(cache, `envtest-${build}`);
  const path = (environment['PATH'] ?? '').split(delimiter);
  const folders = [
    ...(pinned ? [] : [environment['KUBEBUILDER_ASSETS'] ?? '', ...path]),
    join(condaPrefix, 'bin'),
    releaseFolder,
  ];
  const missing = (): string[] =>
    wanted.map(([, name]) => name).filter((name) => !findProgram(name, folders));
  const failures: string[] = [];

  async function fill(folder: string, source: string, install: (into: string) => Promise<void>) {
    try {
      await fillOnce(folder, install, signal);
    } catch (error) {
      signal?.throwIfAborted();
      failures.push(`${source} failed: ${messageOf(error)}`);
    }
  }

  if (missing().length > 0) {
    const installer = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, path)).find(Boolean);
    if (installer) {
      await fill(condaPrefix, installer, (into) =>
        installFromConda(installer, version, into, environment, signal),
      );
    }
  }
  if (missing().length > 0 && missing().every((name) => RELEASED_PROGRAMS.includes(name))) {
    const index = environment['KEELSON_TESTENV_INDEX'] || RELEASE_INDEX;
    await fill(releaseFolder, 'The envtest download', (into) =>
      installEnvtestRelease(index, version, into, signal),
    );
  }
  if (missing().length > 0) {
    const advice =
      `Could not find ${missing().join(', ')}. Install micromamba, mamba or conda, so that they can be fetched ` +
      `from conda-forge (${condaPackages(version).join(' ')}). ` +
      `Or ${pinned ? 'unset kubernetesVersion and KEELSON_TESTENV_VERSION, and ' : ''}put them on PATH or in the folder that ` +
      `KUBEBUILDER_ASSETS names. If the cache is damaged, delete ${cache}.`;
    throw new Error([advice, ...failures].join('\n'));
  }
  const paths = wanted.map(([key, name]) => [key, findProgram(name, folders)]);
  return Object.fromEntries(paths) as Binaries;
}
