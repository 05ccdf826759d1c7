import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { toWire } from '../codec/encode.ts';
import { CustomResourceDefinitions } from '../objects/built-in-resources.ts';
import type { JsonSchema } from './json-schema.ts';

/** One version of a CRD, as the API server spells it. */
export interface Version {
  name: string;
  served: boolean;
  storage: boolean;
  schema?: { openAPIV3Schema?: JsonSchema };
  subresources?: { status?: object; scale?: object };
}

export function versionsOf(crd: V1CustomResourceDefinition): Version[] {
  return (toWire(CustomResourceDefinitions, crd)['spec'] as { versions: Version[] }).versions;
}

export function storageOf({ spec }: V1CustomResourceDefinition): string | undefined {
  return spec.versions.find(({ storage }) => storage)?.name;
}

/** In the order of release: v1alpha1, v1beta1, v1, v2alpha1. Other names have no order. */
export function isNewer(name: string, other: string | undefined): boolean {
  const rank = (version = ''): number => {
    const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
    return (Number(major) * 3 + ['alpha', 'beta', undefined].indexOf(stage)) * 1e6 + Number(minor);
  };
  return rank(name) > rank(other);
}
