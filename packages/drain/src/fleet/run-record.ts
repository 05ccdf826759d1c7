// Stored data: every later release must be able to read this. The README documents it.
import type { V1Node } from '@kubernetes/client-node';
import { parseSelector, toMillis } from '@keelson/core';
import { isRecord } from '@keelson/core/toolkit';
import { isBaseline, isRunId, type StoredBaseline } from '../facts/run-marks.ts';

/** What a run knows about its nodes, also when they are gone. */
export interface RunRecord {
  id: string;
  /** An RFC 3339 time, by the caller's clock. It is only shown. */
  startedAt: string;
  /** The cluster's newest nodes when the run began. They tell which nodes joined later, without comparing clocks. */
  newest: { createdAt: number; uids: string[] };
  /** The label selector for replacements. */
  pool?: string | undefined;
  /** It retires its nodes, so none needs a replacement. */
  retires?: boolean | undefined;
  /** By name. */
  nodes: Map<string, Member>;
  /** Its last call left nothing to do, or it was given up. */
  ended?: boolean | undefined;
}

export interface Member {
  /** Empty for a name that had no node. */
  uid: string;
  /** Its hook has started, and neither it nor a replacement is back. */
  out?: Absence | undefined;
  /** The UID of the new node that took its place. */
  by?: string | undefined;
  done?: boolean | undefined;
}

/** What is needed to finish a node that no longer exists. */
interface Absence {
  /** The labels that its replacement must have. */
  like: Record<string, string>;
  workloads?: StoredBaseline[] | undefined;
}

// The server allows 256 KiB for all annotations of an object.
const MAX_BYTES = 250_000;
const BYTES_TO_FINISH_A_NODE = 32;
const UID_LENGTH = 12;

/** The record keeps only the end of each UID, so that a large pool fits. */
export function shortUid(node: V1Node | undefined): string {
  return node?.metadata?.uid?.slice(-UID_LENGTH) ?? '';
}

export function startRecord(id: string, nodes: readonly V1Node[]): RunRecord {
  const createdAt = nodes.reduce((latest, node) => Math.max(latest, createdAtOf(node)), 0);
  const uids = nodes.filter((node) => createdAtOf(node) === createdAt).map(shortUid);
  return { id, startedAt: new Date().toISOString(), newest: { createdAt, uids }, nodes: new Map() };
}

export function hasJoinedSince({ newest }: RunRecord, node: V1Node): boolean {
  const createdAt = createdAtOf(node);
  return createdAt === newest.createdAt
    ? !newest.uids.includes(shortUid(node))
    : createdAt > newest.createdAt;
}

/** Whether the node is the very one that the run began with. */
export function isMember(member: Member | undefined, node: V1Node | undefined): node is V1Node {
  return node !== undefined && member?.uid === shortUid(node);
}

export function hasNodeOut({ nodes }: RunRecord): boolean {
  return [...nodes.values()].some(({ out }) => out);
}

/** It has begun on its nodes, and has not ended. */
export function isUnfinished({ ended, nodes }: RunRecord): boolean {
  return !ended && [...nodes.values()].some(({ out, done }) => out || done);
}

export function checkRecordSize(record: RunRecord): void {
  const unfinished = [...record.nodes.values()].filter(({ done }) => !done).length;
  if (encodeRecord(record).length + unfinished * BYTES_TO_FINISH_A_NODE > MAX_BYTES)
    throw new RangeError(
      `A run of ${record.nodes.size} nodes is too large to record. Split it into several.`,
    );
}

/** If the workloads do not fit they are left out, and a resumed call then waits only for the new nodes. */
export function encodeRecord(record: RunRecord): string {
  const plain = { ...record, nodes: Object.fromEntries(record.nodes) };
  const text = JSON.stringify(plain);
  if (text.length <= MAX_BYTES) return text;
  return JSON.stringify(plain, (key, value) =>
    key === 'workloads' && Array.isArray(value) ? undefined : value,
  );
}

/** Nothing, if the text is damaged. */
export function decodeRecord(text: string | undefined): RunRecord | undefined {
  try {
    const stored = JSON.parse(text ?? '');
    const record: RunRecord = { ...stored, nodes: new Map(Object.entries(stored.nodes)) };
    const { id, startedAt, newest, pool = '', nodes } = record;
    parseSelector(pool);
    const isWhole =
      isRunId(id) &&
      toMillis(startedAt) !== undefined &&
      typeof pool === 'string' &&
      typeof newest.createdAt === 'number' &&
      Array.isArray(newest.uids) &&
      [...nodes].every(isWholeMember);
    return isWhole ? record : undefined;
  } catch {
    return undefined;
  }
}

function isWholeMember([name, { uid, out }]: [string, Member]): boolean {
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(name) || typeof uid !== 'string') return false;
  return out === undefined || (isRecord(out.like) && (out.workloads ?? []).every(isBaseline));
}

function createdAtOf(node: V1Node): number {
  return toMillis(node.metadata?.creationTimestamp) ?? 0;
}
