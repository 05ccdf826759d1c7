import { keyOf, type KubeObject, type WatchEvent } from '@keelson/core';
import { createScope, onAbort } from '@keelson/core/toolkit';
import { textAt, type Wire, withMetadata } from '../../wire.ts';
import type { DryRunAction } from '../action.ts';
import { selectionOf } from './selection.ts';
import type { StoredChange } from './store.ts';
import { formatCursor, parseCursor } from './versions.ts';
import type { View } from './view.ts';

type Event = WatchEvent<KubeObject>;

/** One stream of simulated changes, mixed with the getter's changes to objects that no write has touched. */
export async function* watchView(
  view: View,
  action: DryRunAction,
  limits: { signal: AbortSignal; timeoutMs: number },
): AsyncGenerator<Event> {
  const { resource } = action;
  const isSelected = selectionOf(action);
  const cursor = parseCursor(action.resourceVersion);
  const scope = createScope(limits);
  const queue: Event[] = [];
  let failure: { error: unknown } | undefined;
  let wake = (): void => {};

  async function followGetter(): Promise<void> {
    const { signal } = scope;
    if (!view.getter?.handleWatchAction) return;
    cursor.real ??= (await view.listBeneath({ ...action, verb: 'list' }, signal))?.resourceVersion;
    const events =
      cursor.real && view.getter.handleWatchAction({ ...action, resourceVersion: cursor.real }, { signal });
    if (!events) return;
    for await (const event of events) {
      cursor.real =
        event.type === 'BOOKMARK' ? event.resourceVersion : event.object.metadata?.resourceVersion;
      if (event.type === 'BOOKMARK' || view.store.recall(resource, keyOf(event.object))) continue;
      queue.push(event);
      wake();
    }
    scope.close();
  }

  const unfollow = view.store.follow(resource, cursor.simulated, (change) => {
    cursor.simulated = change.version;
    queue.push(...eventsOf(change, isSelected));
    wake();
  });
  onAbort(scope.signal, () => wake());
  followGetter().catch((error: unknown) => {
    if (!scope.signal.aborted) failure = { error };
    scope.close();
  });
  try {
    while (queue.length > 0 || !scope.signal.aborted) {
      if (queue.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      yield* queue.splice(0);
    }
    // An object's version tells the place in one history only, so the next stream starts from this.
    yield { type: 'BOOKMARK', resourceVersion: formatCursor(cursor) };
    if (failure) throw failure.error;
  } finally {
    unfollow();
    scope.close();
  }
}

function eventsOf(
  { before, object, isDelete }: StoredChange,
  isSelected: (object: Wire) => boolean,
): Event[] {
  const wasSelected = before !== undefined && isSelected(before);
  if (!isDelete && isSelected(object)) return [{ type: wasSelected ? 'MODIFIED' : 'ADDED', object }];
  const resourceVersion = textAt(object, 'metadata', 'resourceVersion');
  return wasSelected ? [{ type: 'DELETED', object: withMetadata(before, { resourceVersion }) }] : [];
}
