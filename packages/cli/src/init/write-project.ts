import { lstatSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { quote, shortList } from '@keelson/core/toolkit';
import { CommandError } from '../outcome.ts';
import { findSource } from './find-source.ts';
import { operatorFiles } from './operator-files.ts';
import { projectFiles, vendorPathOf } from './project-files.ts';

/** Resolves to the operator's name. If any of its files exists, it writes none. */
export async function writeProject(given: string, from: string | undefined): Promise<string> {
  if (!given) throw new CommandError('usage', 'Name a folder, such as website-operator.');
  const folder = resolve(given);
  const name = nameOf(folder);
  const source = findSource(from, import.meta.dirname);
  const files = new Map<string, string | Buffer>(
    Object.entries({
      ...projectFiles(name, source),
      ...operatorFiles(name, 'git' in source ? 'keelson' : '@keelson'),
    }),
  );
  // With its own copies, the project installs on another machine too.
  if ('tarballs' in source)
    for (const tarball of Object.values(source.tarballs))
      files.set(vendorPathOf(tarball), await readFile(tarball));

  const taken = [...files.keys()].filter((path) => lstatSync(join(folder, path), { throwIfNoEntry: false }));
  if (taken.length > 0)
    throw new Error(
      `${quote(given)} already has ${shortList(taken)}, so nothing was written. Choose a new folder.`,
    );
  for (const path of files.keys()) await mkdir(dirname(join(folder, path)), { recursive: true });
  for (const [path, content] of files) await writeFile(join(folder, path), content, { flag: 'wx' });
  return name;
}

/** The name goes into source code and names a Namespace and a Service, so it is only letters, digits and hyphens. */
function nameOf(folder: string): string {
  const name = basename(folder)
    .toLowerCase()
    .replace(/[_ .]+/g, '-');
  if (/^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name) && !/^(default$|kube-)/.test(name)) return name;
  throw new CommandError(
    'usage',
    `The operator and its namespace are named after the folder, and ${quote(basename(folder))} cannot be. Choose one such as website-operator.`,
  );
}
