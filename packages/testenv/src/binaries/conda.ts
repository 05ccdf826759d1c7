import { runProgram } from './programs.ts';

export const KUBERNETES_VERSION = '1.34.3';

export const CONDA_PACKAGES: readonly string[] = [
  `kubernetes-server=${KUBERNETES_VERSION}`,
  `kubernetes-client=${KUBERNETES_VERSION}`,
  'etcd',
];

/** micromamba, mamba and conda all take these arguments. */
export function installFromConda(
  installer: string,
  prefix: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal | undefined,
): Promise<void> {
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  return runProgram(installer, [...args, ...CONDA_PACKAGES], { env, signal });
}
