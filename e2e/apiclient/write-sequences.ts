// Random sequences of writes to one object, whose content is a few named slots on any kind.
import {
  apply,
  childrenOf,
  createOrMutate,
  createOrRetain,
  createOrUpdate,
  type WriteResult,
} from '@keelson/apiclient';
import {
  ConfigMaps,
  Deployments,
  editObject,
  type KubeClient,
  type KubeObject,
  type Resource,
  Secrets,
} from '@keelson/core';
import type { V1ConfigMap, V1Deployment, V1Secret } from '@kubernetes/client-node';
import * as fc from 'fast-check';
import { Widgets } from '../support/widgets.ts';
import { buildDeployment } from './fixtures.ts';

/** Slots whose names start with `label` are labels. The others are content. */
export type Slots = Record<string, string>;

interface Shape {
  resource: Resource;
  /** Each slot of the content is an entry of a list. One without a value reads as empty. */
  isList?: boolean;
  build(content: Slots): object;
  read(object: KubeObject): Slots | undefined;
}

const mapValues = (slots: Slots, change: (value: string) => string): Slots =>
  Object.fromEntries(Object.entries(slots).map(([name, value]) => [name, change(value)]));

export const SHAPES: Shape[] = [
  { resource: ConfigMaps, build: (data) => ({ data }), read: ({ data }: V1ConfigMap) => data },
  {
    resource: Secrets,
    build: (stringData) => ({ stringData }),
    read: ({ data = {} }: V1Secret) => mapValues(data, atob),
  },
  {
    resource: Widgets,
    build: (content) => ({ spec: { size: 1, ...content } }),
    read({ spec: { size: _size, ...content } = {} }: KubeObject & { spec?: Slots }) {
      return content;
    },
  },
  {
    resource: Deployments,
    isList: true,
    build(content) {
      const env = Object.entries(content).map(([name, value]) => ({ name, ...(value && { value }) }));
      return {
        spec: buildDeployment('', {
          containers: [{ name: 'app', image: 'app', ...(env.length > 0 && { env }) }],
        }).spec,
      };
    },
    read: ({ spec }: V1Deployment) =>
      Object.fromEntries(
        (spec?.template.spec?.containers[0]?.env ?? []).map(({ name, value = '' }) => [name, value]),
      ),
  },
];

export function slotsOf(shape: Shape, object: KubeObject | undefined): Slots {
  return { ...object?.metadata?.labels, ...(object && shape.read(object)) };
}

const WRITES = [
  'createOrUpdate',
  'createOrUpdate',
  'createOrRetain',
  'createOrMutate',
  'editObject',
  'apply',
  'child',
  'rival',
] as const;
const EVENTS = ['prune', 'delete', 'hold', 'release'] as const;

export interface Step {
  write: (typeof WRITES)[number] | (typeof EVENTS)[number];
  slots: Slots;
  force: boolean;
}

export const steps: fc.Arbitrary<Step[]> = fc.array(
  fc.record({
    write: fc.oneof(
      { arbitrary: fc.constantFrom(...WRITES), weight: 6 },
      { arbitrary: fc.constantFrom(...EVENTS), weight: 1 },
    ),
    slots: fc.dictionary(fc.constantFrom('a', 'b', 'c', 'labelA', 'labelB'), fc.constantFrom('1', '2'), {
      maxKeys: 3,
      noNullPrototype: true,
    }),
    force: fc.boolean(),
  }),
  { minLength: 4, maxLength: 12, size: 'max' },
);

/** Carries out one step. Each way of writing has a manager of its own. */
export async function perform(
  client: KubeClient,
  shape: Shape,
  { owner, key }: { owner: KubeObject; key: { namespace: string; name: string } },
  { write, slots, force }: Step,
): Promise<Partial<WriteResult<KubeObject>> | undefined> {
  const { resource } = shape;
  const only = (isLabel: boolean): Slots =>
    Object.fromEntries(Object.entries(slots).filter(([name]) => name.startsWith('label') === isLabel));
  const manifest = { ...shape.build(only(false)), metadata: { ...key, labels: only(true) } };
  const mutator = (object: KubeObject): void => {
    const metadata = { ...object.metadata, labels: { ...object.metadata?.labels, ...only(true) } };
    const content = { ...shape.read(object), ...only(false) };
    if (Object.entries(only(false)).some(([name, value]) => shape.read(object)?.[name] !== value))
      Object.assign(object, shape.build(content));
    object.metadata = metadata;
  };
  // One try, so that a terminating object fails the call at once.
  const once = { backoff: { attempts: 1 } };
  const options = { ...once, fieldManager: write };
  const children = childrenOf(client, ConfigMaps, owner, { ...once, fieldManager: 'child', adopt: true });
  switch (write) {
    case 'createOrUpdate':
      return createOrUpdate(client, resource, manifest, once);
    case 'createOrRetain':
      return createOrRetain(client, resource, manifest, once);
    case 'createOrMutate':
      return createOrMutate(client, resource, manifest, mutator, options);
    case 'editObject':
      return editObject(client, resource, key, mutator, options);
    case 'apply':
    case 'rival':
      return apply(client, resource, manifest, { ...options, force });
    case 'child':
      return children.apply(resource, manifest);
    case 'prune':
      return { changed: (await children.prune([resource])).length > 0 };
    case 'delete':
      await client.delete(resource, key);
      return undefined;
    default: {
      const body = { metadata: { finalizers: write === 'hold' ? ['example.com/hold'] : null } };
      await client.patch(resource, key, { type: 'merge', body }, options);
      return undefined;
    }
  }
}
