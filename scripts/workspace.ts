import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT: string = fileURLToPath(new URL('..', import.meta.url));

/** The folders under `packages/`. Each is published as `@keelson/<folder>`. */
export const PACKAGES: string[] = readdirSync(join(ROOT, 'packages'), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

/** What users can import, named as the snapshots in `api/` are. */
export const ENTRY_POINTS: string[] = [...PACKAGES, 'core-toolkit'];

export function entryPointOf(name: string): { folder: string; file: string } {
  return name === 'core-toolkit' ? { folder: 'core', file: 'toolkit' } : { folder: name, file: 'index' };
}

export interface PackageManifest {
  version: string;
  dependencies?: Record<string, string>;
}

export function readManifest(folder: string): PackageManifest {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as PackageManifest;
}

/** Where `./dev pack` puts a package. */
export function tarballOf(name: string): string {
  return join(ROOT, 'packs', `keelson-${name}-${readManifest(join(ROOT, 'packages', name)).version}.tgz`);
}
