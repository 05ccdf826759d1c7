import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { quote } from '@keelson/core/toolkit';
import { CommandError } from '../outcome.ts';

/** Where a new project gets Keelson: one package from git, or the path of each package's tarball. */
export type Source = { git: string } | { tarballs: Record<string, string> };

// What the project imports, and what those depend on. The rest is left out.
const PACKAGES = ['apiclient', 'controller-ref', 'core', 'crd', 'runtime', 'testenv', 'webhook'];

export function findSource(from: string | undefined, commandFolder: string): Source {
  const place = from ?? originOf(commandFolder);
  if (place === undefined) {
    throw new CommandError(
      'usage',
      'Say where the project gets Keelson: --from <clone>/packs after `./dev pack`, or --from with a git URL.',
    );
  }
  if (/^(git(\+\w+)?|github|gitlab|bitbucket):/.test(place)) return { git: place };
  const files = statSync(place, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(place) : [];
  const tarballOf = (name: string): string => {
    const [file, other] = files.filter((one) => new RegExp(`^keelson-${name}-\\d.*\\.tgz$`).test(one));
    if (file && !other) return resolve(place, file);
    throw new CommandError(
      'usage',
      `${quote(place)} has ${file ? 'several tarballs' : 'no tarball'} of @keelson/${name}. Run \`./dev pack\` in the clone, and pass its packs folder as --from. A git URL starts with "git+".`,
    );
  };
  return { tarballs: Object.fromEntries(PACKAGES.map((name) => [name, tarballOf(name)])) };
}

/** What the project that installed this command asked for, or the packs of the clone that it runs in. */
function originOf(folder: string): string | undefined {
  const isClone = existsSync(join(folder, 'packages/cli/src/bin.ts'));
  if (isClone) return join(folder, 'packs');
  const manifest = join(folder, 'package.json');
  if (existsSync(manifest)) {
    const { dependencies, devDependencies } = JSON.parse(new TextDecoder().decode(readFileSync(manifest)));
    const { keelson: git, '@keelson/cli': tarball } = { ...dependencies, ...devDependencies };
    if (git) return git;
    if (tarball?.startsWith('file:')) return dirname(resolve(folder, tarball.slice('file:'.length)));
  }
  return dirname(folder) === folder ? undefined : originOf(dirname(folder));
}
