import type { KubeObject, Resource } from '@keelson/core';
import type { ChildSpec, HvpaSpec } from '../api/hvpa.ts';

/** All that differs between an Hvpa's HPA and its VPA. */
export interface ChildKind<T extends KubeObject> {
  resource: Resource<T>;
  sectionOf(spec: HvpaSpec): ChildSpec<unknown>;
  targetOf(child: T): HvpaSpec['targetRef'] | undefined;
  /** A new child with this metadata. */
  build(spec: HvpaSpec, metadata: NonNullable<KubeObject['metadata']>): T;
  /** Compares semantically, since the server and the Go controller format the same values differently. */
  isInSync(child: T, spec: HvpaSpec): boolean;
  /** Overwrites the fields that the Hvpa manages, and keeps all others. */
  sync(child: T, spec: HvpaSpec): void;
}
