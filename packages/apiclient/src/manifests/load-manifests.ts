import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { KubeObject, ObjectInput } from '@keelson/core';
import { fs, isRecord, messageOf, printable, quote } from '@keelson/core/toolkit';
import { type Manifest, parseManifests, unwrapLists } from './parse-manifests.ts';

/** The path or `file:` URL of a file or folder, or an object that is already in memory. */
export type ManifestSource = string | URL | ObjectInput<KubeObject> | Manifest;

const LARGEST_FILE_BYTES = 64 * 1024 * 1024;
const MANIFEST_NAME = /^(?!\.|kustomization\.).*\.(ya?ml|json)$/i;

/**
 * Reads Kubernetes objects from YAML and JSON files, in order, with each `List` replaced by its items.
 * In a folder it reads the `.yaml`, `.yml` and `.json` files in name order, but no subfolders, hidden files or
 * kustomization. It rejects, naming the file, on anything that is not an object with `apiVersion` and `kind`.
 *
 * @example
 * const manifests = await loadManifests('config/rbac');
 * const role = manifests.find(({ kind }) => kind === 'ClusterRole');
 */
export async function loadManifests(
  sources: ManifestSource | readonly ManifestSource[],
): Promise<Manifest[]> {
  const manifests: Manifest[][] = [];
  for (const source of [sources].flat()) {
    if (typeof source === 'string' || source instanceof URL) {
      const path = source instanceof URL || source.startsWith('file:') ? fileURLToPath(source) : source;
      for (const file of await filesAt(path)) manifests.push(await loadFile(file));
    } else if (isRecord(source)) {
      if ('plural' in source && !('metadata' in source)) {
        throw new TypeError(
          printable(
            `${String(source['kind'])} is a resource, not a manifest. For its CRD, pass crdFor(resource) from @keelson/crd.`,
          ),
        );
      }
      manifests.push(unwrapLists(source, 'An object that was passed in'));
    } else {
      throw new TypeError(`Expected a path, a file URL or a Kubernetes object, but got ${quote(source)}.`);
    }
  }
  return manifests.flat();
}

async function filesAt(path: string): Promise<string[]> {
  const stats = await fs()
    .promises.stat(path)
    .catch((cause: unknown) => {
      throw new Error(printable(`Could not read manifests from "${path}": ${messageOf(cause)}`), { cause });
    });
  if (!stats.isDirectory()) return [path];
  const files = (await fs().promises.readdir(path, { withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && MANIFEST_NAME.test(entry.name))
    .map((entry) => join(path, entry.name));
  if (files.length > 0) return files.sort();
  throw new Error(
    `${printable(path)} contains no .yaml, .yml or .json file. Subfolders are not read, so pass each one separately.`,
  );
}

async function loadFile(path: string): Promise<Manifest[]> {
  if ((await fs().promises.stat(path)).size > LARGEST_FILE_BYTES) {
    throw new RangeError(`${printable(path)} is over 64 MiB. Split it into several files.`);
  }
  return parseManifests(await fs().promises.readFile(path), printable(path));
}
