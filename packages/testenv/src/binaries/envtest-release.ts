import { createHash } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, withDeadline } from '@keelson/core/toolkit';
import { load } from 'js-yaml';
import { runProgram } from './programs.ts';

export const RELEASE_INDEX =
  'https://raw.githubusercontent.com/kubernetes-sigs/controller-tools/HEAD/envtest-releases.yaml';

export const RELEASED_PROGRAMS: readonly string[] = ['etcd', 'kube-apiserver', 'kubectl'];

const DOWNLOAD_TIMEOUT_MS = 600_000;

interface Archive {
  hash: string;
  selfLink: string;
}

interface Index {
  releases?: Record<string, Record<string, Archive | undefined> | undefined>;
}

/** Unpacks the newest patch release of the version's minor release, once its SHA-512 matches the index. */
export async function installEnvtestRelease(
  indexUrl: string,
  version: string,
  folder: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const { hash, selfLink } = pickArchive(
    load(String(await download(indexUrl, signal))) as Index | null,
    version,
  );
  const bytes = await download(selfLink, signal);
  if (createHash('sha512').update(bytes).digest('hex') !== hash) {
    throw new Error(`the checksum of ${selfLink} does not match the index, so it was not unpacked.`);
  }
  const archive = join(folder, 'archive.tar.gz');
  await mkdir(folder);
  await writeFile(archive, bytes);
  const members = RELEASED_PROGRAMS.map((name) => `controller-tools/envtest/${name}`);
  await runProgram('tar', ['-xzf', archive, '-C', folder, '--strip-components=2', ...members], { signal });
  await rm(archive);
}

function pickArchive(index: Index | null, wanted: string): Archive {
  const series = `v${wanted.replace(/\d+$/, '')}`;
  const platform = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const archive = Object.entries(index?.releases ?? {})
    .filter(([version]) => version.startsWith(series) && /^\d+$/.test(version.slice(series.length)))
    .sort(([a], [b]) => b.localeCompare(a, 'en', { numeric: true }))
    .map(([version, archives]) => archives?.[`envtest-${version}-${platform}.tar.gz`])
    .find(Boolean);
  if (!archive) throw new Error(`the index lists no ${series}x release for ${platform}.`);
  return archive;
}

async function download(url: string, signal: AbortSignal | undefined): Promise<Buffer> {
  try {
    return await withDeadline({ signal, timeoutMs: DOWNLOAD_TIMEOUT_MS }, async (deadline) => {
      const response = await fetch(url, { signal: deadline });
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      return Buffer.from(await response.arrayBuffer());
    });
  } catch (error) {
    throw new Error(`could not fetch ${url}: ${messageOf((error as Error).cause ?? error)}.`, {
      cause: error,
    });
  }
}
