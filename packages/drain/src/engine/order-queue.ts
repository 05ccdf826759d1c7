import { getOrCreate } from '../facts/get-or-create.ts';

/** `ready` can be started, `busy` will end by itself, and `stuck` never will. */
export type Standing = 'ready' | 'busy' | 'stuck';

type Group<T> = { readonly order: number } & Record<Standing, Set<T>>;

/** The pods that must still leave, by order. Moving one costs the same however many there are. */
export class OrderQueue<T> {
  readonly #groups = new Map<number, Group<T>>();
  readonly #positions = new Map<T, [Group<T>, Standing]>();

  put(item: T, order: number, standing: Standing): void {
    this.remove(item);
    const group = getOrCreate(this.#groups, order, () => ({
      order,
      ready: new Set<T>(),
      busy: new Set<T>(),
      stuck: new Set<T>(),
    }));
    group[standing].add(item);
    this.#positions.set(item, [group, standing]);
  }

  remove(item: T): void {
    const position = this.#positions.get(item);
    if (!position) return;
    const [group, standing] = position;
    this.#positions.delete(item);
    group[standing].delete(item);
    if (group.ready.size + group.busy.size + group.stuck.size === 0) this.#groups.delete(group.order);
  }

  lowest(): Group<T> | undefined {
    return this.#groups.get(Math.min(...this.#groups.keys()));
  }
}
