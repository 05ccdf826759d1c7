import type { KubeObject } from '@keelson/core';

const MANAGED = 'webhook.keelson.dev/managed';

export function isOurs({ metadata }: KubeObject): boolean {
  return metadata?.annotations?.[MANAGED] === 'true';
}

export function markAsOurs<T extends KubeObject>(object: T): T {
  const annotations = { ...object.metadata?.annotations, [MANAGED]: 'true' };
  return { ...object, metadata: { ...object.metadata, annotations } };
}
