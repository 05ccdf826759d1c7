import { randomUUID } from 'node:crypto';
import { type KubeClient, type KubeObject } from '@keelson/core';
import { addFinalizer, Manager, mutateStatus, type Reconcile, withFinalizer } from '@keelson/runtime';
import type { ExploreOptions, OperatorContext } from '@keelson/testenv';
import { Widgets } from '../support/widgets.ts';

const FINALIZER = 'example.com/registration';

/** A manager with one controller, whose reconcile is handed the Widget if that exists. */
export function managing(
  reconcile: (widget: KubeObject, context: OperatorContext) => ReturnType<Reconcile>,
  whenGone?: (context: OperatorContext) => void,
): ExploreOptions['start'] {
  return (context) => {
    const { client, namespace, signal } = context;
    const manager = new Manager({ client, namespace, logger: SILENT });
    manager.addController({
      name: 'widgets',
      for: Widgets,
      async reconcile(key) {
        const widget = await manager.cache.find(Widgets, key);
        return widget ? reconcile(widget, context) : whenGone?.(context);
      },
    });
    return manager.run({ signal });
  };
}

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

export type Flaw = 'registers blindly' | 'has no finalizer' | 'adds its finalizer last' | 'needs its status';

/** An operator that registers each Widget with a mock of an outside API, and an `observe` of that mock. */
export function registrar(flaw?: Flaw): Pick<ExploreOptions, 'start' | 'observe'> {
  const registrations = new Map<string, string>();
  const idsOf = (namespace: string) =>
    [...registrations].flatMap(([id, owner]) => (owner === namespace ? id : []));
  const idIn = (widget: KubeObject) => (widget as { status?: { id?: string } }).status?.id;

  async function register(client: KubeClient, widget: KubeObject, namespace: string): Promise<void> {
    if (idIn(widget)) return;
    const id = (flaw !== 'registers blindly' && idsOf(namespace)[0]) || randomUUID();
    registrations.set(id, namespace);
    if (flaw === 'adds its finalizer last') await addFinalizer(client, Widgets, widget, FINALIZER);
    await mutateStatus(client, Widgets, widget, (draft) => void (draft.status = { id }));
  }
  const unregister = (ids: (string | undefined)[]) => ids.forEach((id) => registrations.delete(id ?? ''));

  const withFinalizers = managing(async (widget, { client, namespace }) => {
    if (flaw === 'adds its finalizer last' && !widget.metadata?.deletionTimestamp)
      return register(client, widget, namespace);
    return withFinalizer(client, Widgets, widget, FINALIZER, {
      apply: (latest) => register(client, latest, namespace),
      cleanUp: () => unregister(flaw === 'needs its status' ? [idIn(widget)] : idsOf(namespace)),
    });
  });
  const onDeleteEvent = managing(
    (widget, { client, namespace }) => register(client, widget, namespace),
    ({ namespace }) => unregister(idsOf(namespace)),
  );
  return {
    start: flaw === 'has no finalizer' ? onDeleteEvent : withFinalizers,
    observe: ({ namespace }) => ({ registrations: idsOf(namespace).length }),
  };
}
