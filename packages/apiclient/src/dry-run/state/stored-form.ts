import { ConfigMaps, CustomResourceDefinitions, Secrets } from '@keelson/core';
import { isSameJson, nodeCrypto } from '@keelson/core/toolkit';
import { isSameKind, type Kind } from '../../identity.ts';
import { withStringDataFolded } from '../../string-data.ts';
import {
  isBlank,
  listAt,
  recordAt,
  serverMetadataOf,
  valueAt,
  type Wire,
  withFields,
  withMetadata,
} from '../../wire.ts';
import { withSchemaDefaults } from './schema-defaults.ts';

// A dry run serves a CRD's kind at once, so a wait for that must finish.
const ESTABLISHED = { conditions: [{ type: 'Established', status: 'True' }] };

/** A new object as a server would store it, but for a built-in kind's defaults. `known` is server metadata to keep. */
export function asCreated(kind: Kind, object: Wire, known: Wire = {}): Wire {
  const isNewCrd =
    isSameKind(kind, CustomResourceDefinitions) && listAt(object, 'status', 'conditions').length === 0;
  return withMetadata(normalize(kind, isNewCrd ? { ...object, status: ESTABLISHED } : object), {
    ...serverMetadataOf({}),
    uid: nodeCrypto().randomUUID(),
    creationTimestamp: now(),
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
  const isNewSpec = typeof generation === 'number' && !isSameJson(specOf(current), specOf(content));
  return withMetadata(content, {
    ...serverMetadataOf(current),
    ...withFields({}, { managedFields: valueAt(content, 'metadata', 'managedFields') }),
    ...(isNewSpec && { generation: generation + 1 }),
  });
}

/** An object that was deleted, and that its finalizers hold. */
export function asTerminating(object: Wire): Wire {
  const generation = valueAt(object, 'metadata', 'generation');
  return withMetadata(object, {
    deletionTimestamp: now(),
    deletionGracePeriodSeconds: 0,
    generation: typeof generation === 'number' ? generation + 1 : undefined,
  });
}

function now(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, 'Z');
}

function specOf(object: Wire): Wire {
  return withFields(object, { metadata: undefined, status: undefined });
}

function normalize(resource: Kind, sent: Wire): Wire {
  const { apiVersion, kind } = resource;
  const metadata = Object.fromEntries(
    Object.entries(recordAt(sent, 'metadata')).filter(([, value]) => !isBlank(value)),
  );
  const object = {
    apiVersion,
    kind,
    ...withFields(sent, { apiVersion: undefined, kind: undefined }),
    metadata,
  };
  if (isSameKind(object, ConfigMaps) && isBlank(sent['data'])) return withFields(object, { data: undefined });
  if (!isSameKind(object, Secrets)) return withSchemaDefaults(resource, object);
  const { data, type = 'Opaque', ...secret } = withStringDataFolded(object, object);
  return withFields(secret, { data: isBlank(data) ? undefined : data, stringData: undefined, type });
}
