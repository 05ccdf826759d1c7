import { createHash } from 'node:crypto';
import { isControlledBy, setControllerReference } from '@keelson/controller-ref';
import { isAlreadyExists, keyOf, type KubeObject } from '@keelson/core';
import { type Hvpa, Hvpas } from '../api/hvpa.ts';
import type { Pass } from '../pass.ts';
import type { ChildKind } from './child-kind.ts';

// As in the names that the server generates: at most 63 characters, the last five from an alphabet without vowels.
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const MAX_PREFIX_LENGTH = 58;
const MAX_NAMES = 100;

/**
 * Creates the child, or finds that it exists. Its name follows from the Hvpa's UID, so the server itself refuses
 * a second one, be it after a stale read, a lost reply or a restart. A name that another object has is skipped.
 */
export async function createChild<T extends KubeObject>(
  kind: ChildKind<T>,
  hvpa: Hvpa,
  pass: Pass,
): Promise<T> {
  const { client, signal, logger } = pass;
  for (let index = 0; index < MAX_NAMES; index++) {
    const child = kind.build(hvpa.spec, childMetadata(kind, hvpa, index));
    setControllerReference(hvpa, child, Hvpas);
    try {
      const created = await client.create(kind.resource, child, { signal });
      logger?.info({ child: keyOf(child).name }, `Created a ${kind.resource.kind}`);
      return created;
    } catch (error) {
      if (!isAlreadyExists(error)) throw error;
    }
    const existing = await client.get(kind.resource, keyOf(child), { signal });
    if (isControlledBy(existing, hvpa)) return existing;
  }
  throw new Error(
    `All ${MAX_NAMES} names for a new ${kind.resource.kind} are taken. Delete the old children that this Hvpa no longer owns.`,
  );
}

function childMetadata<T extends KubeObject>(
  kind: ChildKind<T>,
  hvpa: Hvpa,
  index: number,
): NonNullable<KubeObject['metadata']> {
  const { namespace = '', name } = keyOf(hvpa);
  const { labels, annotations } = kind.sectionOf(hvpa.spec).template.metadata ?? {};
  return {
    namespace,
    generateName: `${name}-`,
    name: childName({ name, uid: hvpa.metadata?.uid }, kind.resource.kind, index),
    ...(labels && { labels }),
    ...(annotations && { annotations }),
  };
}

export function childName(
  hvpa: { name: string; uid: string | undefined },
  kind: string,
  index: number,
): string {
  const digest = createHash('sha256').update(`${hvpa.uid}/${kind}/${index}`).digest();
  const suffix = Array.from(digest.subarray(0, SUFFIX_LENGTH), (byte) => ALPHABET[byte % ALPHABET.length]);
  return `${hvpa.name}-`.slice(0, MAX_PREFIX_LENGTH) + suffix.join('');
}
