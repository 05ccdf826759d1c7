import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { CustomResourceDefinitions, isRecord, Secrets } from '@keelson/core';
import { isSameKind, type Kind } from '../../identity.ts';
import {
  listAt,
  recordAt,
  serverMetadataOf,
  valueAt,
  type Wire,
  withFields,
  withMetadata,
} from '../../wire.ts';

// A dry run serves a CRD's kind at once, so a wait for that must finish.
const ESTABLISHED = { conditions: [{ type: 'Established', status: 'True' }] };

/** A new object as a server would store it, but for defaults. `known` is server metadata to keep. */
export function asCreated(kind: Kind, object: Wire, known: Wire = {}): Wire {
  const isNewCrd =
    isSameKind(kind, CustomResourceDefinitions) && listAt(object, 'status', 'conditions').length === 0;
  return withMetadata(normalize(kind, isNewCrd ? { ...object, status: ESTABLISHED } : object), {
    ...serverMetadataOf({}),
    uid: randomUUID(),
    creationTimestamp: new Date().toISOString().replace(/\.\d+Z$/, 'Z'),
    generation: object['spec'] === undefined ? undefined : 1,
    ...withFields({}, known),
  });
}

/** The next state of an object. As on a server, `status` is written through its subresource and only there. */
export function asUpdated(kind: Kind, current: Wire, sent: Wire, subresource: string | undefined): Wire {
  const content =
    subresource === 'status'
      ? withFields(current, { status: sent['status'] })
      : withFields(normalize(kind, sent), { status: current['status'] });
  const generation = valueAt(current, 'metadata', 'generation');
  const isNewSpec = typeof generation === 'number' && !isDeepStrictEqual(specOf(current), specOf(content));
  return withMetadata(content, {
    ...serverMetadataOf(current),
    ...(isNewSpec && { generation: generation + 1 }),
  });
}

function specOf(object: Wire): Wire {
  return withFields(object, { metadata: undefined, status: undefined });
}

function normalize({ apiVersion, kind }: Kind, sent: Wire): Wire {
  const metadata = Object.fromEntries(
    Object.entries(recordAt(sent, 'metadata')).filter(([, value]) => !isBlank(value)),
  );
  const object = {
    apiVersion,
    kind,
    ...withFields(sent, { apiVersion: undefined, kind: undefined }),
    metadata,
  };
  return isSameKind({ apiVersion, kind }, Secrets) ? foldStringData(object) : object;
}

function foldStringData(secret: Wire): Wire {
  const encoded = Object.entries(recordAt(secret, 'stringData')).map(([key, value]) => [
    key,
    Buffer.from(String(value)).toString('base64'),
  ]);
  const data: Wire = { ...recordAt(secret, 'data'), ...Object.fromEntries(encoded) };
  return withFields(secret, {
    data: isBlank(data) ? undefined : data,
    stringData: undefined,
    type: secret['type'] ?? 'Opaque',
  });
}

function isBlank(value: unknown): boolean {
  return value === null || ((isRecord(value) || Array.isArray(value)) && Object.keys(value).length === 0);
}
