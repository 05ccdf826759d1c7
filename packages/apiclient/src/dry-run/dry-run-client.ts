import {
  createClientFromTransport,
  keyOf,
  type KubeClient,
  type KubeObject,
  type Resource,
  toWire,
  type Writer,
} from '@keelson/core';
import { describeObject, isRecord, quote } from '@keelson/core/toolkit';
import { serverMetadataOf, textAt } from '../wire.ts';
import type { Reactor, RecordedAction } from './action.ts';
import { ClientBackedDryRunGetter } from './getters/client-backed-getter.ts';
import type { DryRunGetter } from './getters/getter.ts';
import { defaultMarshal } from './record/print.ts';
import { type DryRunLogOptions, Recorder } from './record/recorder.ts';
import { Catalog } from './requests/catalog.ts';
import { Store } from './state/store.ts';
import { asCreated } from './state/stored-form.ts';
import { View } from './state/view.ts';
import { DryRunTransport } from './transport.ts';

/** Options of `createDryRunClient`. */
export interface DryRunClientOptions extends DryRunLogOptions {
  /** Where reads come from. Without one, nothing exists but `objects`, and the client is a fake for unit tests. */
  getter?: DryRunGetter | undefined;
  /** Objects that exist from the start, each with its `apiVersion` and `kind`. They hide the getter's. */
  objects?: readonly (KubeObject | (KubeObject & Record<string, unknown>))[] | undefined;
  /** Kinds for `resourceFor` and raw requests to find without a cluster. Typed calls need none. `objects` get their defaults. */
  resources?: readonly Resource[] | undefined;
  /** A deleted object that has finalizers is terminating until the last one is removed. Default true; with false it goes at once. */
  honorFinalizers?: boolean | undefined;
  /** Asked first. What they answer is in `actions`, but is neither logged nor remembered. */
  prependReactors?: readonly Reactor[] | undefined;
  /** Asked last: for reads that the getter does not handle, writes that cannot be simulated, and `connect`. */
  appendReactors?: readonly Reactor[] | undefined;
}

/** A client whose writes are simulated. */
export interface DryRunClient extends KubeClient {
  /** Every call on objects so far, reads and failures included, in the order in which they were answered. */
  readonly actions: readonly RecordedAction[];
}

/**
 * A `KubeClient` that stores nothing in any cluster. It remembers the writes that it simulates, so gets, lists and
 * watches show them. It knows the defaults of a `defineCustomResource`. Other defaults, validation and admission
 * need a `ClientBackedDryRunGetter`.
 *
 * @example
 * const getter = new ClientBackedDryRunGetter(client);
 * await install(createDryRunClient({ getter, writer: process.stdout }));
 */
export function createDryRunClient(options: DryRunClientOptions = {}): DryRunClient {
  const { getter, objects = [], resources = [], prependReactors = [], appendReactors = [] } = options;
  checkOptions(options);
  const store = new Store();
  const catalog = new Catalog(store, getter);
  const recorder = new Recorder(options, getter !== undefined);
  for (const resource of resources) catalog.learn(resource);
  for (const [index, object] of objects.entries()) seed(store, catalog, object, index);
  // A preview writes under the name of the client that it stands for, or it would not know its own fields.
  const fieldManager = getter instanceof ClientBackedDryRunGetter ? getter.client.fieldManager : undefined;
  const view = new View(store, getter, appendReactors);
  const transport = new DryRunTransport({
    view,
    catalog,
    recorder,
    fieldManager,
    prependReactors,
    appendReactors,
    honorFinalizers: options.honorFinalizers !== false,
  });
  // A getter's client has its own retries, and a reactor's error should reach the code under test.
  const client = createClientFromTransport(transport, { maxRetries: 0, userAgent: fieldManager });

  // A transport sees only the plural, so the catalog is told each resource on its way in.
  function learning<Method extends (resource: never, ...rest: never[]) => unknown>(method: Method): Method {
    return ((resource: never, ...rest: never[]) => {
      catalog.learn(resource);
      return method(resource, ...rest);
    }) as Method;
  }
  const methods = (
    ['get', 'list', 'create', 'update', 'updateStatus', 'patch', 'delete', 'watch'] as const
  ).map((name) => [name, learning(client[name].bind(client))]);
  return { ...client, ...Object.fromEntries(methods), actions: recorder.actions };
}

/** The options that `createDryRunClient({ getter, writer })` works with, spelled out for changing. */
export function getDefaultDryRunClientOptions(getter: DryRunGetter, writer: Writer): DryRunClientOptions {
  return {
    getter,
    writer,
    prependReactors: [],
    appendReactors: [],
    marshal: defaultMarshal,
    printGetAndList: false,
  };
}

function checkOptions(options: DryRunClientOptions): void {
  const { getter, prependReactors = [], appendReactors = [] } = options;
  if ('handleGetAction' in options || 'request' in options) {
    throw new TypeError(
      'createDryRunClient takes options: { getter: new ClientBackedDryRunGetter(client) }.',
    );
  }
  if (
    getter &&
    (typeof getter.handleGetAction !== 'function' || typeof getter.handleListAction !== 'function')
  ) {
    throw new TypeError(
      'getter needs handleGetAction and handleListAction. Wrap a client in ClientBackedDryRunGetter.',
    );
  }
  for (const reactor of [...prependReactors, ...appendReactors]) {
    if (typeof reactor !== 'function')
      throw new TypeError(`A reactor must be a function, but is ${quote(reactor)}.`);
  }
}

function seed(store: Store, catalog: Catalog, object: KubeObject, index: number): void {
  if (!isRecord(object as unknown) || !object.apiVersion || !object.kind || !object.metadata?.name) {
    throw new TypeError(`objects[${index}] needs an apiVersion, a kind and a metadata.name.`);
  }
  const kind = { apiVersion: object.apiVersion, kind: object.kind };
  const key = keyOf(object);
  const subject = `objects[${index}], ${describeObject(kind, key)},`;
  const resource = catalog.findKind(kind);
  if (resource?.namespaced === !key.namespace) {
    throw new TypeError(`${subject} ${key.namespace ? 'takes no' : 'needs a'} metadata.namespace.`);
  }
  if (store.recall(kind, key)) throw new TypeError(`${subject} is given twice. Keep one.`);
  const wire = toWire(kind, object);
  store.put(
    kind,
    undefined,
    asCreated(resource ?? kind, wire, serverMetadataOf(wire)),
    textAt(wire, 'metadata', 'resourceVersion'),
  );
}
