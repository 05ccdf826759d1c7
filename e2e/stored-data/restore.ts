import { readFile } from 'node:fs/promises';
import { fromWire, keyOf, type KubeClient, type KubeObject, Namespaces } from '@keelson/core';
import { frozenPath } from './releases.ts';

interface Stored {
  capturedAt: string;
  objects: (KubeObject & { apiVersion: string; kind: string; status?: object })[];
}

const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/g;
const AGE_MS = 3_600_000;

/**
 * Puts a fixture back as if the release had written it an hour ago, and resolves to its new namespace, which also
 * starts the names of its nodes. Only names, UIDs and times change.
 */
export async function restore(client: KubeClient, release: string, fixture: string): Promise<string> {
  const namespace = keyOf(await client.create(Namespaces, { metadata: { generateName: 'restored-' } })).name;
  const captured = await readFile(frozenPath(release, `${fixture}.json`), 'utf8');
  const shiftMs = Date.now() - AGE_MS - Date.parse((JSON.parse(captured) as Stored).capturedAt);
  let text = captured
    .replaceAll(`captured-${fixture}`, namespace)
    .replace(TIME, (time) => new Date(Date.parse(`${time}Z`) + shiftMs).toISOString().slice(0, 19));

  // Children go in first and without owners, so that no controller makes its own and nothing is collected.
  for (const object of (JSON.parse(text) as Stored).objects) {
    const resource = await client.resourceFor(object);
    const { uid, ownerReferences: _owners, managedFields: _managers, ...metadata } = object.metadata!;
    const created = await client.create(resource, fromWire(resource, { ...object, metadata }));
    text = text.replaceAll(uid!, created.metadata!.uid!);
    // The cluster's own controllers write the status of these.
    if (!object.status || object.apiVersion === 'apps/v1') continue;
    // A VPA has no status subresource, so the create has stored its status.
    if (object.kind === 'VerticalPodAutoscaler') continue;
    const patch = { type: 'merge', body: { status: object.status } } as const;
    await client.patch(resource, keyOf(object), patch, { subresource: 'status' });
  }
  for (const object of (JSON.parse(text) as Stored).objects) {
    // Annotations name UIDs too.
    const { ownerReferences, annotations, managedFields } = object.metadata!;
    const body = { metadata: { ownerReferences, annotations, managedFields } };
    await client.patch(await client.resourceFor(object), keyOf(object), { type: 'merge', body });
  }
  return namespace;
}
