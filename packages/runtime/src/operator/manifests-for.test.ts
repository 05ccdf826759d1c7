import { ConfigMaps, Deployments, Nodes, Pods, Secrets } from '@keelson/core';
import { expect, it } from 'vitest';
import { Informer } from '../cache/informer.ts';
import { reconcileObject } from '../objects/reconcile-object.ts';
import { manifestsFor } from './manifests-for.ts';

const image = 'example.com/shop:1';
const generate = (operator, options = {}) =>
  manifestsFor({ name: 'shop', setup() {}, ...operator }, { image, ...options });
const reconcile = () => {};
const ALWAYS = ['shop: leases shop get,update', 'shop: leases create'];

/** Each rule as "place: resource names verbs". */
const rightsOf = (manifests) =>
  manifests
    .flatMap(({ metadata, rules = [] }) =>
      rules.map(({ resources, resourceNames = [], verbs }) =>
        [`${metadata.namespace ?? 'cluster'}:`, ...resources, ...resourceNames, verbs.join()].join(' '),
      ),
    )
    .sort();

it('derives the rights of controllers, informers and finalizers', () => {
  const setup = (manager) => {
    manager.informerFor(Secrets, { namespace: 'vault' });
    manager.add(new Informer(manager.client, Pods, { namespace: 'web' }));
    manager.addController({
      name: 'a',
      for: Deployments,
      owns: [{ resource: ConfigMaps }],
      watches: [{ resource: Nodes, map: () => [] }],
      reconcile: reconcileObject(manager, Deployments, { apply() {}, cleanUp() {}, finalizer: 'a.io/b' }),
    });
  };
  expect(rightsOf(generate({ setup }))).toEqual(
    [
      ...ALWAYS,
      'cluster: configmaps create,delete,get,list,patch,update,watch',
      'cluster: deployments get,list,patch,watch',
      'cluster: deployments/finalizers update',
      'cluster: events create,patch',
      'cluster: nodes get,list,watch',
      'vault: secrets get,list,watch',
      'web: pods get,list,watch',
    ].sort(),
  );
});

it('keeps an informer with a scope of its own in that scope when a controller watches its kind', () => {
  const setup = (manager) => {
    manager.informerFor(Secrets, { namespace: 'vault' });
    manager.informerFor(Secrets);
    manager.addController({
      name: 'a',
      for: Nodes,
      watches: [{ resource: Secrets, map: () => [] }],
      reconcile,
    });
  };
  expect(rightsOf(generate({ setup })).filter((right) => right.includes('secrets'))).toEqual([
    'vault: secrets get,list,watch',
  ]);
});

it('uses only Roles for a list of namespaces, and tells the Deployment of it', () => {
  const setup = (manager) => manager.addController({ name: 'a', for: Pods, reconcile });
  const manifests = generate({ setup }, { watchNamespaces: ['a', 'b'] });
  const inEach = ['a', 'b'].flatMap((place) => [
    `${place}: events create,patch`,
    `${place}: pods get,list,watch`,
  ]);
  expect(rightsOf(manifests)).toEqual([...ALWAYS, ...inEach].sort());
  expect(manifests.at(-1).spec.template.spec.containers[0].args).toEqual([
    '--installed',
    '--watch-namespace=a',
    '--watch-namespace=b',
  ]);
});

it('neither ships nor restricts a namespace that it was given', () => {
  const kinds = (options) => generate({}, options).map(({ kind }) => kind);
  expect(kinds({})).toContain('Namespace');
  expect(kinds({ namespace: 'shared' })).not.toContain('Namespace');
  expect(kinds({ namespace: 'shop' })).not.toContain('Namespace');
});

it('takes fields of the container and the pod, and fits the grace period', () => {
  const [env, imagePullSecrets] = [[{ name: 'A', value: 'b' }], [{ name: 'registry' }]];
  const { spec } = generate({ container: { env }, pod: { imagePullSecrets }, gracePeriodMs: 60_000 }).at(-1)
    .spec.template;
  expect(spec).toMatchObject({
    imagePullSecrets,
    terminationGracePeriodSeconds: 70,
    containers: [{ env, image }],
  });
});

const secrets = { resource: Secrets, verbs: ['get'] };
it.for([
  [{ name: 'My Shop' }, "operator's name"],
  [{ name: 'kube-system' }, 'a namespace of the cluster'],
  [
    {
      setup: (manager) =>
        reconcileObject(manager, { ...Pods, definition: { versions: { v1: {} } } }, { apply() {} }),
    },
    'conditions: true',
  ],
  [{ crds: [Pods] }, 'crdFor'],
  [{ async setup() {} }, 'cannot be async'],
  [{ rules: [{ resource: Secrets }] }, 'A rule must look like'],
  [{ rules: [{ ...secrets, namespace: 'a' }] }, 'no field "namespace"'],
  [{ rules: [{ ...secrets, resourceNames: [] }] }, 'at least one name'],
  [
    { namespaces: ['a'], rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] },
    'where it holds',
  ],
  [{ setup: (manager) => reconcileObject(manager, Pods, { apply() {}, cleanUp() {} }) }, 'go together'],
  [{ setup: (manager) => reconcileObject(manager, Pods, { apply() {}, cleanup() {} }) }, '"cleanup"'],
])('refuses %j', ([operator, message]) => {
  expect(() => generate(operator)).toThrow(message);
});
