import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(import.meta.dirname, 'releases');

/** The releases that stored this format, each named by its commit. */
export function releasesWith(fixture: string): string[] {
  const releases = readdirSync(FOLDER).filter((release) =>
    existsSync(frozenPath(release, `${fixture}.json`)),
  );
  if (releases.length === 0) throw new Error(`No release has the fixture ${fixture}.`);
  return releases;
}

export function frozenPath(release: string, ...parts: string[]): string {
  return join(FOLDER, release, ...parts);
}
