import { getOrCreate } from '../facts/get-or-create.ts';

/** `ready` can be started, `busy` will end by itself, and `stuck` never will. */
export type QueueState = 'ready' | 'busy' | 'stuck';

type Group<T> = { readonly order: number } & Record<QueueState, Set<T>>;

/** The pods that must still leave, by order. Moving one costs the same however many there are. */
export class OrderQueue<T> {
  readonly #groups = new Map<number, Group<T>>();
  readonly #positions = new Map<T, [Group<T>, QueueState]>();

  put(item: T, order: number, state: QueueState): void {
    this.remove(item);
    const group = getOrCreate(this.#groups, order, () => ({
      order,
      ready: new Set<T>(),
      busy: new Set<T>(),
      stuck: new Set<T>(),
    }));
    group[state].add(item);
    this.#positions.set(item, [group, state]);
  }

  remove(item: T): void {
    const position = this.#positions.get(item);
    if (!position) return;
    const [group, state] = position;
    this.#positions.delete(item);
    group[state].delete(item);
    if (group.ready.size + group.busy.size + group.stuck.size === 0) this.#groups.delete(group.order);
  }

  lowest(): Group<T> | undefined {
    return this.#groups.get(Math.min(...this.#groups.keys()));
  }
}
