import { groupOf } from '@keelson/core';
import { isBuiltIn, isRecord } from '@keelson/core/toolkit';
import type { Kind } from '../identity.ts';
import { valueAt, type Wire } from '../wire.ts';
import { type FieldSet, isWhole, listKeyOf } from './field-set.ts';
import type { Ownership } from './managed-fields.ts';

const POD_SPEC = String.raw`spec\.(jobTemplate\.spec\.)?(template\.spec\.)?`;
const CONTAINER = String.raw`${POD_SPEC}(containers|initContainers)\.`;

// How a list merges is in the server's schema, and shows in `managedFields` once someone has written it.
const METADATA_LISTS: [RegExp, string[]][] = [
  [/^metadata\.finalizers$/, []],
  [/^metadata\.ownerReferences$/, ['uid']],
];
const WORKLOAD_LISTS: [RegExp, string[]][] = [
  [/^status\.conditions$/, ['type']],
  [/^spec\.ports$/, ['port', 'protocol']],
  [new RegExp(`^${POD_SPEC}(containers|initContainers|volumes|imagePullSecrets)$`), ['name']],
  [new RegExp(`^${CONTAINER}env$`), ['name']],
  [new RegExp(`^${CONTAINER}ports$`), ['containerPort', 'protocol']],
  [new RegExp(`^${CONTAINER}volumeMounts$`), ['mountPath']],
];
const WORKLOAD_GROUPS = ['', 'apps', 'batch', 'policy'];
const ATOMIC_MAP = /^spec\.(.+\.)?(selector|nodeSelector)$/;
// These are often written empty and filled in by admission, which `managedFields` shows just like an atomic map.
const FILLED_IN_MAP = /^spec$|(^|\.)(resources|securityContext|metadata|labels|annotations)$/;

/** A place in an object, with what one writer and the others own there. */
export interface Place extends Ownership {
  kind: Kind;
  /** Such as `spec.containers.env`. */
  path: string;
}

/** The place of a field, `f:name`, or of a list entry. */
export function descend({ kind, path, mine, others }: Place, member: string): Place {
  return {
    kind,
    path: member.startsWith('f:') ? `${path}${path && '.'}${member.slice(2)}` : path,
    mine: valueAt(mine, member) as FieldSet,
    others: valueAt(others, member) as FieldSet,
  };
}

/** The fields that identify an entry of a well-known list: none if its value does. */
export function knownListKey({ apiVersion }: Kind, path: string): string[] | undefined {
  const isWorkload = WORKLOAD_GROUPS.includes(groupOf(apiVersion));
  const lists = isWorkload ? [...METADATA_LISTS, ...WORKLOAD_LISTS] : METADATA_LISTS;
  return lists.find(([pattern]) => pattern.test(path))?.[1];
}

/** `undefined` for a list that is replaced whole, as a CRD's is by default. */
export function listKeyAt({ kind, path, mine, others }: Place): string[] | undefined {
  return listKeyOf(mine ?? {}) ?? listKeyOf(others ?? {}) ?? knownListKey(kind, path);
}

/** True for a map that is replaced whole, and so has one owner for all its keys. */
export function isAtomicMap({ kind, path, mine, others }: Place, current: unknown): boolean {
  if (path === 'metadata.ownerReferences' || (ATOMIC_MAP.test(path) && isBuiltIn(kind.apiVersion)))
    return true;
  const sets = [mine, others].filter((set): set is Wire => set !== undefined);
  const hasKeys = isRecord(current) && Object.keys(current).length > 0;
  return hasKeys && path !== '' && sets.length > 0 && sets.every(isWhole) && !FILLED_IN_MAP.test(path);
}
