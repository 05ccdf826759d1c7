import { createHash } from 'node:crypto';
import {
  type Abortable,
  CustomResourceDefinitions,
  groupOf,
  isNotFound,
  isUnauthorized,
  keyOf,
  type KubeClient,
  KubeError,
  type KubeObject,
  mapConcurrently,
  metadataOf,
  type Resource,
  sleep,
} from '@keelson/core';
import {
  guardedPatch,
  guardedWrite,
  isNewer,
  messageOf,
  notify,
  pagesOf,
  positionOf,
  printable,
  refuseDryRun,
  resourceOf,
  shortList,
  storageOf,
  unlessNotFound,
  withDeadline,
  type Write,
} from '@keelson/core/toolkit';
import type { V1APIResourceList, V1CustomResourceDefinition } from '@kubernetes/client-node';
import { moveManagedFields } from './managed-fields.ts';

/** How far a migration has come. */
export interface MigrationProgress {
  /** The objects that are done, including those that needed nothing. */
  done: number;
  total: number;
}

/** Options of `migrateStorage`. */
export interface MigrateStorageOptions extends Abortable {
  /** Called after each page of 200 objects. */
  onProgress?: ((progress: MigrationProgress) => unknown) | undefined;
  /** Default: none. */
  timeoutMs?: number | undefined;
}

type Client = Pick<KubeClient, 'get' | 'patch' | 'request'>;

/** On the CRD, `<generation> <position>`: the objects up to this position are stored anew. */
const CHECKPOINT = 'crd.keelson.dev/migrated-up-to';
const CONCURRENCY = 8;
const POLL_MS = 100;
const DISCOVERY_TIMEOUT_MS = 60_000;
// Other API servers, and writes under way, may still store the old version for a moment.
const SETTLE_MS = 2000;
const MAX_FAILURES = 100;

/**
 * Stores every object in the CRD's storage version, moves `managedFields` off older and unserved versions, and then
 * trims `storedVersions`. After that those versions can be removed. Clients may keep writing, and a call after a
 * crash resumes. If an object cannot be rewritten, it does the others and rejects with an `AggregateError`.
 *
 * @example
 * await migrateStorage(client, Websites, { onProgress: ({ done, total }) => console.log(`${done}/${total}`) });
 */
export async function migrateStorage(
  client: Client,
  resource: Resource,
  options: MigrateStorageOptions = {},
): Promise<MigrationProgress> {
  refuseDryRun(options);
  const { signal: given, timeoutMs, onProgress } = options;
  const name = `${metadataOf(resource).plural}.${groupOf(resource.apiVersion)}`;
  return withDeadline({ signal: given, timeoutMs }, async (signal) => {
    const crd = await client.get(CustomResourceDefinitions, { name }, { signal });
    const storage = storageOf(crd) as string;
    if (`${crd.spec.group}/${storage}` !== resource.apiVersion) {
      throw new Error(
        `CRD ${name} stores ${storage}, not ${resource.apiVersion}. Install this release's CRD first.`,
      );
    }
    const rewrites = crd.status?.storedVersions?.some((version) => version !== storage) === true;
    if (rewrites) await waitForStorage(client, crd, signal);
    const progress = await migrateObjects(client, crd, { rewrites, onProgress, signal });
    if (rewrites) await patchCrd(client, crd, { status: { storedVersions: [storage] } }, signal);
    if (rewrites || crd.metadata?.annotations?.[CHECKPOINT])
      await saveCheckpoint(client, crd, undefined, signal);
    return progress;
  });
}

/** The API server takes up a new storage version a moment after the CRD's write, and shows it in discovery. */
async function waitForStorage(
  client: Client,
  crd: V1CustomResourceDefinition,
  given: AbortSignal,
): Promise<void> {
  const { apiVersion, kind, plural } = resourceOf(crd);
  const hash = createHash('sha256')
    .update(`${crd.spec.group}/${storageOf(crd)}/${kind}`)
    .digest()
    .toString('base64', 0, 8);
  const onTimeout = (): never => {
    throw new DOMException(
      `The API server does not store ${kind} as ${storageOf(crd)} yet. Try again.`,
      'TimeoutError',
    );
  };
  await withDeadline({ signal: given, timeoutMs: DISCOVERY_TIMEOUT_MS, onTimeout }, async (signal) => {
    for (; ; await sleep(POLL_MS, { signal })) {
      const reply = await unlessNotFound(
        client.request({ method: 'GET', path: `/apis/${apiVersion}`, signal }),
      );
      const { resources = [] } = (reply?.json() ?? {}) as Partial<V1APIResourceList>;
      if (resources.some((entry) => entry.name === plural && entry.storageVersionHash === hash)) return;
    }
  });
  await sleep(SETTLE_MS, { signal: given });
}

async function migrateObjects(
  client: Client,
  crd: V1CustomResourceDefinition,
  {
    rewrites,
    onProgress,
    signal,
  }: Pick<MigrateStorageOptions, 'onProgress'> & { rewrites: boolean; signal: AbortSignal },
): Promise<MigrationProgress> {
  const resource = metadataOf(resourceOf(crd));
  const [generation, position = ''] = crd.metadata?.annotations?.[CHECKPOINT]?.split(' ') ?? [];
  const resumeAfter = generation === String(crd.metadata?.generation) ? position : '';
  const current = crd.spec.versions
    .filter(({ name, served }) => served && !isNewer(storageOf(crd) as string, name))
    .map(({ name }) => `${crd.spec.group}/${name}`);
  const isRetired = (apiVersion: string): boolean =>
    apiVersion !== resource.apiVersion && !current.includes(apiVersion);
  const failures: Error[] = [];

  async function migrate(listed: KubeObject): Promise<void> {
    const decide = (object: KubeObject): Write<KubeObject> | undefined => {
      const managedFields = moveManagedFields(
        object.metadata?.managedFields ?? [],
        resource.apiVersion,
        isRetired,
      );
      if (!managedFields && !(rewrites && positionOf(object) > resumeAfter)) return undefined;
      // The server stores the object anew even for an empty patch, and no field passes through this process.
      const patch = managedFields
        ? guardedPatch(object, { metadata: { managedFields } })
        : ({ type: 'merge', body: {} } as const);
      return (call) => client.patch(resource, keyOf(object), patch, { ...call, fieldValidation: 'Ignore' });
    };
    await guardedWrite(client, resource, listed, decide, { signal, trustUnchanged: true }).catch(
      (cause: unknown) => {
        if (!(cause instanceof KubeError) || isUnauthorized(cause)) throw cause;
        if (!isNotFound(cause)) failures.push(new Error(positionOf(listed), { cause }));
      },
    );
  }

  let progress = { done: 0, total: 0 };
  let seen = 0;
  for await (const { items, remaining } of pagesOf(client, resource, signal)) {
    await mapConcurrently(items, migrate, { concurrency: CONCURRENCY, signal });
    const last = positionOf(items.at(-1) as KubeObject);
    if (rewrites && failures.length === 0 && last > resumeAfter)
      await saveCheckpoint(client, crd, last, signal);
    seen += items.length;
    progress = { done: seen - failures.length, total: seen + remaining };
    notify(onProgress, progress);
    if (failures.length >= MAX_FAILURES) break;
  }
  if (failures.length === 0) return progress;
  const names = shortList(failures.map(({ message }) => message));
  throw new AggregateError(
    failures.map(({ cause }) => cause),
    printable(
      `Cannot migrate ${resource.kind} ${names}. Fix the cause, and run migrateStorage again: ${messageOf(failures[0]?.cause)}`,
    ),
  );
}

function saveCheckpoint(
  client: Client,
  crd: V1CustomResourceDefinition,
  position: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const value = position === undefined ? null : `${crd.metadata?.generation} ${position}`;
  return patchCrd(client, crd, { metadata: { annotations: { [CHECKPOINT]: value } } }, signal);
}

/** Writes only while the CRD is as the migration found it. A storage version that moved and moved back undoes the work. */
async function patchCrd(
  client: Client,
  crd: V1CustomResourceDefinition,
  changes: { metadata?: object; status?: object },
  signal: AbortSignal,
): Promise<void> {
  const key = { ...keyOf(crd), uid: crd.metadata?.uid };
  const decide = (live: V1CustomResourceDefinition): Write<V1CustomResourceDefinition> => {
    if (live.metadata?.generation !== crd.metadata?.generation) {
      throw new Error(`CRD ${key.name} was changed during the migration. Run migrateStorage again.`);
    }
    const subresource = changes.status && 'status';
    return (call) =>
      client.patch(CustomResourceDefinitions, keyOf(crd), guardedPatch(live, changes), {
        ...call,
        subresource,
      });
  };
  await guardedWrite(client, CustomResourceDefinitions, key, decide, { signal });
}
