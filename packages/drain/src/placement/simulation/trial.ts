import { getControllerOf } from '@keelson/core';
import { getOrCreate } from '../../facts/get-or-create.ts';
import { isReady } from '../../facts/pods.ts';
import { HASH_LABEL } from '../../facts/surge-record.ts';
import { bump, type Node, type Resident } from '../cluster/cluster.ts';
import type { Fit } from '../fit.ts';
import { NodePicker } from './node-picker.ts';
import type { Move } from './scenario.ts';
import type { Setting } from './setting.ts';
import type { Timing } from './timing.ts';

/** One pod leaving one node. In a roll, a replacement may have to leave again. */
export interface Departure {
  readonly move: Move;
  readonly fit: Fit | undefined;
  readonly workload: string;
  /** The pod as it was when the wave began. */
  readonly original: Resident;
  /** The original, while it runs on in a surge. */
  held?: Resident | undefined;
  /** `failed` is a surge that could not start, and that gave way to an eviction. */
  surge?: 'wanted' | 'failed' | undefined;
  isPlaced: boolean;
  replacement?: Resident | undefined;
  victims: Resident[];
}

/** A pod that is out of its ReplicaSet for a surge. */
export function released(original: Resident): Resident {
  const { [HASH_LABEL]: _hash, ...labels } = original.labels;
  return { ...original, labels };
}

/** One way in which the drains could go. It changes the cluster, so run it tentatively. */
export class Trial {
  /** By workload, the Ready pods that it lost to preemption. */
  readonly preempted: Map<string, number> = new Map();
  /** By workload, the most replacements that were Pending at the end of a wave. */
  readonly stranded: Map<string, number> = new Map();
  readonly pending: Set<Departure> = new Set();

  readonly #setting: Setting;
  readonly #timing: Timing;
  readonly #picker: NodePicker;
  /** By workload, the departures of StatefulSets that start their pods in order. */
  readonly #ordered = new Map<string, Departure[]>();
  readonly #movesOfReplacements = new Map<Resident, Move>();
  /** Replacements that got a node in this wave. */
  readonly #starting = new Map<Resident, Departure>();

  constructor(setting: Setting, timing: Timing) {
    this.#setting = setting;
    this.#timing = timing;
    this.#picker = new NodePicker(setting, timing);
  }

  /** `onSettled` sees each wave once nothing more can be scheduled, with its nodes still cordoned. */
  async run(onSettled: (departures: Departure[], out: ReadonlySet<Node>) => Promise<void>): Promise<void> {
    const { cluster, scenario } = this.#setting;
    for (const names of scenario.waves) {
      const out = new Set(names.flatMap((name) => cluster.node(name) ?? []));
      const schedulable = [...out].filter((node) => !node.cordoned);
      for (const node of schedulable) cluster.setCordoned(node, true);
      this.#picker.startWave(out);
      const departures = this.#timing.order(this.#departuresFrom(out));
      for (const goFirst of [true, false]) {
        await this.#start(departures.filter(({ move }) => Boolean(move.goesFirst) === goFirst));
        await this.#settle(goFirst);
      }
      raise(this.stranded, this.countPending());
      await onSettled(departures, out);
      this.#starting.clear();
      if (!scenario.comesBack) continue;
      for (const node of schedulable) cluster.setCordoned(node, false);
      this.#picker.startWave(new Set());
      await this.#settle();
    }
  }

  /** By workload. */
  countPending(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const { workload } of this.pending) bump(counts, workload, 1);
    return counts;
  }

  /** Why a replacement is not created, whatever room there is. */
  refusalOf({ move, held, workload }: Departure): string | undefined {
    const refusal = move.denial ?? move.refusals?.[held ? 'surge' : 'evict'];
    if (refusal || move.ordinal === undefined) return refusal;
    for (const other of this.#ordered.get(workload) ?? []) {
      if (this.pending.has(other) && (other.move.ordinal ?? Infinity) < move.ordinal)
        return `its StatefulSet starts it only after ${other.move.pod.metadata?.name} is Ready`;
    }
    return undefined;
  }

  #departuresFrom(nodes: ReadonlySet<Node>): Departure[] {
    const { ranks } = this.#setting;
    const departures: Departure[] = [];
    for (const node of nodes) {
      for (const resident of node.residents) {
        const move = this.#moveOf(resident);
        if (move) departures.push(this.#depart(move, resident));
      }
    }
    return departures.sort((a, b) => (ranks.get(a.move) ?? 0) - (ranks.get(b.move) ?? 0));
  }

  #moveOf(resident: Resident): Move | undefined {
    return this.#setting.moves.get(resident.pod) ?? this.#movesOfReplacements.get(resident);
  }

  #depart(move: Move, original: Resident): Departure {
    const workload = this.#setting.scenario.workloadOf(move.pod);
    const departure = {
      move,
      fit: this.#setting.fitOf(move),
      workload,
      original,
      isPlaced: false,
      victims: [],
    };
    if (move.ordinal !== undefined) getOrCreate(this.#ordered, workload, () => []).push(departure);
    return departure;
  }

  async #start(departures: Departure[]): Promise<void> {
    const { cluster, pacer } = this.#setting;
    await pacer.each(departures, (departure) => {
      if (departure.move.surges) departure.surge = 'wanted';
      else if (this.#timing.isAllAtOnce) cluster.remove(departure.original);
    });
    await pacer.each(departures, (departure) => {
      const { original, fit } = departure;
      const isStillThere = original.node.residents.has(original);
      cluster.remove(original);
      if (!fit) return;
      this.pending.add(departure);
      if (departure.surge) departure.held = cluster.add(released(original));
      // A StatefulSet waits until the name is free. Other controllers replace a pod that is still terminating.
      const overlaps =
        isStillThere && !departure.surge && getControllerOf(original.pod)?.kind !== 'StatefulSet';
      const terminating = overlaps ? cluster.add({ ...original, terminating: true }) : undefined;
      this.#schedule(departure, false);
      if (terminating) cluster.remove(terminating);
    });
  }

  /** While others have `yetToLeave`, a surge may still get the room or the neighbour that it lacks. */
  async #settle(yetToLeave = false): Promise<void> {
    const round = async (preempt: boolean): Promise<boolean> =>
      (await this.#setting.pacer.map([...this.pending], (one) => this.#schedule(one, preempt))).includes(
        true,
      );
    while ((await round(false)) || (await round(true)) || (!yetToLeave && this.#giveUpSurges()));
  }

  #giveUpSurges(): boolean {
    const stuck = [...this.pending].filter(({ held }) => held);
    for (const departure of stuck) {
      this.#letGo(departure);
      departure.surge = 'failed';
    }
    return stuck.length > 0;
  }

  #schedule(departure: Departure, preempt: boolean): boolean {
    const { cluster, preemptors } = this.#setting;
    const { fit, move } = departure;
    if (!fit || this.refusalOf(departure)) return false;
    const isUnknown = this.#setting.whyUnknown(move) !== undefined;
    const choice = preempt ? this.#picker.preempt(fit) : this.#picker.pick(fit, departure.workload);
    // A pod that the rules cannot judge takes room if there is some, and is assumed to start in any case.
    if (!choice && !isUnknown) return false;
    for (const victim of choice?.victims ?? []) {
      preemptors.add(fit);
      departure.victims.push(victim);
      this.#preempt(victim);
    }
    departure.isPlaced = true;
    departure.replacement = choice && cluster.add({ ...fit.pod, node: choice.node, terminating: false });
    if (departure.replacement) this.#movesOfReplacements.set(departure.replacement, move);
    if (choice) this.#picker.noteArrival(choice.node, departure.workload);
    if (departure.replacement) this.#starting.set(departure.replacement, departure);
    this.pending.delete(departure);
    this.#letGo(departure);
    return true;
  }

  #letGo(departure: Departure): void {
    if (departure.held) this.#setting.cluster.remove(departure.held);
    departure.held = undefined;
  }

  /** A victim is deleted whatever its budget says, and its own replacement then needs a node. */
  #preempt(victim: Resident): void {
    this.#setting.cluster.remove(victim);
    if (victim.terminating) return;
    const starting = this.#starting.get(victim);
    if (starting && starting.surge !== 'wanted') {
      this.#starting.delete(victim);
      Object.assign(starting, { isPlaced: false, replacement: undefined });
      this.pending.add(starting);
      return;
    }
    const owner = getControllerOf(victim.pod)?.kind;
    const isReplaced = owner !== undefined && owner !== 'DaemonSet' && owner !== 'Node';
    const move = this.#moveOf(victim) ?? {
      pod: victim.pod,
      replacement: isReplaced ? victim.pod : undefined,
    };
    const departure = this.#depart(move, victim);
    if (isReady(move.pod)) bump(this.preempted, departure.workload, 1);
    if (departure.fit) this.pending.add(departure);
  }
}

/** Raises each count to that in `other`. */
export function raise(counts: Map<string, number>, other: ReadonlyMap<string, number>): void {
  for (const [key, count] of other) counts.set(key, Math.max(count, counts.get(key) ?? 0));
}
