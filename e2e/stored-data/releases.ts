import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(import.meta.dirname, 'releases');

/** The frozen releases, each named by its commit. */
export const RELEASES: string[] = readdirSync(FOLDER);

export function frozenPath(release: string, ...parts: string[]): string {
  return join(FOLDER, release, ...parts);
}
