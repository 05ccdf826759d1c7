import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { printable } from '../errors/text.ts';
import { isRecord } from '../objects/json.ts';
import { compareSchemas, type SchemaChange } from './compare-schemas.ts';
import { isNewer, storageOf, type Version, versionsOf } from './versions.ts';

/** One way in which a new CRD can hurt the objects or clients of the old one. */
export interface UpgradeProblem {
  code:
    | SchemaChange['code']
    | 'version-removed'
    | 'conversion-missing'
    | 'subresource-removed'
    | 'identity-changed';
  /** If true, `installCrd` and `applyManifests` refuse the change. The other problems make writes fail or change their meaning. */
  losesData: boolean;
  version?: string;
  /** Such as `.spec.users[].name`. */
  path?: string;
  message: string;
}

const LOSES_DATA = /^(field-removed|type-changed)$/;

/**
 * What replacing the CRD `live` by `next` would break. It needs no cluster. Pass `undefined` as `live` for a first
 * install. A CRD from a file does not say which versions hold objects, so only its storage version is assumed to.
 *
 * @example
 * for (const { message } of checkUpgrade(releasedCrd, crdFor(Websites))) console.error(message);
 */
export function checkUpgrade(
  live: V1CustomResourceDefinition | undefined,
  next: V1CustomResourceDefinition,
): UpgradeProblem[] {
  checkCrd('next', next);
  if (live !== undefined) checkCrd('live', live);
  const problems = [...(live ? findChanges(live, next) : []), ...findMissingConversion(live, next)];
  return problems.map((problem) => ({ ...problem, message: printable(problem.message) }));
}

export function isWellFormedCrd(crd: V1CustomResourceDefinition): boolean {
  const versions: unknown = crd?.spec?.versions;
  return (
    Array.isArray(versions) && versions.every(isRecord) && isRecord(crd.spec.names) && Boolean(storageOf(crd))
  );
}

function checkCrd(name: string, crd: V1CustomResourceDefinition): void {
  if (!isWellFormedCrd(crd)) {
    throw new TypeError(
      `The ${name} CRD needs spec.names, and spec.versions with a storage version, as crdFor gives.`,
    );
  }
}

function* findChanges(
  live: V1CustomResourceDefinition,
  next: V1CustomResourceDefinition,
): Iterable<UpgradeProblem> {
  const identity = ({ spec }: V1CustomResourceDefinition): string =>
    `${spec.scope} ${spec.names.kind} (${spec.names.plural}.${spec.group})`;
  if (identity(live) !== identity(next)) {
    const message = `${identity(live)} becomes ${identity(next)}, which cannot hold its objects.`;
    yield { code: 'identity-changed', losesData: true, message };
  }
  const nextVersions = new Map(versionsOf(next).map((version) => [version.name, version]));
  for (const old of versionsOf(live)) {
    const version = old.name;
    const kept = nextVersions.get(version);
    if (!kept) {
      yield* findRemoval(old, live, next);
      continue;
    }
    if (old.served && !kept.served) {
      yield {
        code: 'version-removed',
        losesData: false,
        version,
        message: `${version} is no longer served.`,
      };
    }
    for (const name of ['status', 'scale'] as const) {
      if (!old.subresources?.[name] || kept.subresources?.[name]) continue;
      const message = `${version} loses its ${name} subresource.`;
      yield { code: 'subresource-removed', losesData: false, version, message };
    }
    for (const { code, path, change } of compareVersions(old, kept))
      yield {
        code,
        losesData: LOSES_DATA.test(code),
        version,
        path,
        message: `${version} ${path} ${change}.`,
      };
  }
}

function* findRemoval(
  { name: version, served, storage }: Version,
  live: V1CustomResourceDefinition,
  next: V1CustomResourceDefinition,
): Iterable<UpgradeProblem> {
  const problem = (losesData: boolean, detail: string): UpgradeProblem => ({
    code: 'version-removed',
    losesData,
    version,
    message: `${version} is removed${detail}.`,
  });
  if (storage || live.status?.storedVersions?.includes(version)) {
    yield problem(
      true,
      ', but objects may be stored in it. Store another version, and run migrateStorage first',
    );
  } else if (served && isNewer(version, storageOf(next))) {
    yield problem(
      true,
      ', as by an older release. To withdraw it, set served: false and run migrateStorage first',
    );
  } else if (served) yield problem(false, '');
}

/** With no webhook, the API server converts by changing `apiVersion`, and drops what does not fit. */
function* findMissingConversion(
  live: V1CustomResourceDefinition | undefined,
  next: V1CustomResourceDefinition,
): Iterable<UpgradeProblem> {
  if (next.spec.conversion?.strategy === 'Webhook') return;
  const versions = versionsOf(next);
  const stored = versions.find(({ storage }) => storage) as Version;
  const holding = live ? [storageOf(live), ...(live.status?.storedVersions ?? [])] : [];
  for (const other of versions) {
    if (other === stored || !(other.served || holding.includes(other.name))) continue;
    const changes = [
      ...compareVersions(other, stored),
      ...(other.served ? compareVersions(stored, other) : []),
    ];
    const path = changes.find(({ code }) => LOSES_DATA.test(code))?.path;
    if (path === undefined) continue;
    const message = `${other.name} and ${stored.name} differ in ${path}, and no webhook converts between them. Pass { conversion } to crdFor or installCrd.`;
    yield { code: 'conversion-missing', losesData: true, version: other.name, path, message };
  }
}

function compareVersions(old: Version, next: Version): SchemaChange[] {
  return compareSchemas(old.schema?.openAPIV3Schema ?? {}, next.schema?.openAPIV3Schema ?? {});
}
