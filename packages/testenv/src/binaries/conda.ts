import { runProgram } from './programs.ts';

export function condaPackages(version: string): string[] {
  return [`kubernetes-server=${version}`, `kubernetes-client=${version}`, 'etcd'];
}

/** micromamba, mamba and conda all take these arguments. */
export function installFromConda(
  installer: string,
  version: string,
  prefix: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal | undefined,
): Promise<void> {
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  return runProgram(installer, [...args, ...condaPackages(version)], { env, signal });
}
