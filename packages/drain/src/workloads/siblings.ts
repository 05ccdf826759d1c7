import type { V1Pod } from '@kubernetes/client-node';
import { getIfExists, isForbidden, Nodes, Pods, type Reader, toMillis } from '@keelson/core';
import { mayBeEmptied } from '../facts/nodes.ts';
import { createdAt, isFinished, isReady, isTerminating, uidOf } from '../facts/pods.ts';
import { readSurgeRecord } from '../facts/surge-record.ts';
import { type Controller, findHoldup, podSelection } from '../facts/workloads.ts';
import { Recent } from '../live/recent.ts';
import type { Situation } from '../surge/decide.ts';
import { podsOf } from './health.ts';
import { ownerOf, readController, type Workload, workloadKey } from './workload.ts';

/** A pod that was Ready when its workload was last listed. */
type Witness = { namespace: string; name: string; uid: string; nodeName: string };

/** What the drains of one run tell each other about workloads. */
export class Ledger {
  /** The UIDs of the pods whose removal has been sent, and has not been rejected. */
  readonly leaving: Set<string> = new Set();
  /** By workload: its latest removal. */
  readonly removals: Map<string, { at: number; nodeName: string | undefined }> = new Map();
  /** By workload, newest first. Reading one of these proves that it stays up, at a fraction of the cost of a list. */
  readonly witnesses: Map<string, Set<Witness>> = new Map();

  noteRemoval(pod: V1Pod, workload: Workload): void {
    this.leaving.add(uidOf(pod));
    this.removals.set(workloadKey(workload), { at: Date.now(), nodeName: pod.spec?.nodeName });
  }
}

/** Live evidence about a workload. It has either a survivor, or all of the workload's pods. */
export interface Kin {
  workload: Workload;
  survivor?: Witness | undefined;
  controller?: Controller;
  pods: V1Pod[];
}

/** What the eviction of a pod rests on, if only siblings that must leave too keep its workload up. */
export interface Turn {
  sibling: V1Pod;
  /** The pod's own, from the same list. */
  resourceVersion: string | undefined;
}

export interface SiblingsContext {
  client: Reader;
  ledger: Ledger;
  signal: AbortSignal;
  /** Whether the caller is emptying that node. */
  isDraining: (nodeName: string | undefined) => boolean;
}

/** How long a sibling may take to start, and whether one that waits for its node will get it back. */
export interface Patience {
  startedAt: number;
  readyTimeoutMs: number;
  nodeReturns: boolean;
}

type Request = <T>(read: () => Promise<T>) => Promise<T>;

const WITNESSES_TO_TRY = 2;

/** Finds out whether a workload has a Ready pod that stays. It opens no watch. */
export class Siblings {
  readonly #context: SiblingsContext;
  readonly #kin = new Recent<Kin | undefined>();
  readonly #nodes = new Recent<boolean>();
  readonly #request: Request;

  /** `request` runs each lookup that needs the server. */
  constructor(context: SiblingsContext, request: Request) {
    this.#request = request;
    this.#context = context;
  }

  /** Resolves to nothing if no controller wants the pod. The evidence is at most a moment old. */
  async read(pod: V1Pod, workload: Workload): Promise<Kin | undefined> {
    for (;;) {
      const kin = await this.#kin.get(workloadKey(workload), () =>
        this.#request(() => this.#read(pod, workload)),
      );
      if (!kin || this.isUsable(kin)) return kin;
      this.forget(workload);
    }
  }

  forget(workload: Workload): void {
    this.#kin.forget(workloadKey(workload));
  }

  /** Of two drains that each cordon and then look at the other's node, at least one sees a cordon. */
  async recheckNodes(): Promise<void> {
    this.#nodes.forget();
    await Promise.all(
      this.#kin.settled().map(async (kin) => {
        if (kin?.survivor && !(await this.#stays(kin.survivor.nodeName))) this.forget(kin.workload);
      }),
    );
  }

  /** False if its survivor has begun to leave since it was read. */
  isUsable({ survivor }: Kin): boolean {
    return !survivor || this.#mayStay(survivor);
  }

  /** It waits for nothing, so that of two pods that ask at once, the second sees that the first is leaving. */
  standingOf(pod: V1Pod, kin: Kin, patience: Patience): Situation['siblings'] {
    if (kin.survivor) return 'stay';
    const { leaving, removals } = this.#context.ledger;
    const others = kin.pods.filter((one) => uidOf(one) !== uidOf(pod) && !isFinished(one));
    const live = others.filter((one) => !isTerminating(one) && !leaving.has(uidOf(one)));
    if (live.some(isReady)) return 'leave';
    const isMissing = live.length + Number(!readSurgeRecord(pod)) < (kin.controller?.spec?.replicas ?? 1);
    if (live.length === 0 && !isMissing) return 'none';

    const removal = removals.get(workloadKey(kin.workload));
    const holdup = findHoldup(kin.controller, live, isMissing);
    const hasNoPlace = holdup !== undefined && live.every((one) => !one.spec?.nodeName);
    const mayGetItsNode = patience.nodeReturns && removal && removal.nodeName !== pod.spec?.nodeName;
    if (hasNoPlace && !mayGetItsNode) return 'none';
    const since = others.reduce(
      (latest, one) => Math.max(latest, toMillis(one.metadata?.deletionTimestamp) ?? createdAt(one)),
      removal?.at ?? (others.length === 0 ? patience.startedAt : 0),
    );
    if (Date.now() < since + patience.readyTimeoutMs) return 'start';
    // Creation times are whole seconds.
    return removal || live.some((one) => createdAt(one) > patience.startedAt - 1000) ? 'fail' : 'none';
  }

  turnOf(pod: V1Pod, { pods }: Kin): Turn | undefined {
    const { leaving } = this.#context.ledger;
    const own = pods.find((one) => uidOf(one) === uidOf(pod));
    // The last, since the pods of one drain start in the order of the list.
    const sibling = pods.findLast(
      (one) => one !== own && isReady(one) && !isTerminating(one) && !leaving.has(uidOf(one)),
    );
    return sibling && { sibling, resourceVersion: own?.metadata?.resourceVersion };
  }

  async #read(pod: V1Pod, workload: Workload): Promise<Kin | undefined> {
    const { client, ledger, signal } = this.#context;
    const key = workloadKey(workload);
    const known = ledger.witnesses.get(key) ?? new Set();
    for (let tries = 0; tries < WITNESSES_TO_TRY; tries++) {
      const survivor = await this.#findSurvivor(known);
      if (!survivor) break;
      const live = await getIfExists(client, Pods, survivor, { signal });
      if (live && canSurvive(live)) return { workload, survivor, pods: [] };
      known.delete(survivor);
    }
    const owner = ownerOf(pod);
    // A ReplicaSet can outlive its Deployment.
    const controller =
      (await readController(client, workload, signal)) ??
      (owner && owner.kind !== workload.kind ? await readController(client, owner, signal) : undefined);
    if (!controller || controller.spec?.replicas === 0) return undefined;
    const pods = podsOf(workload, (await client.list(Pods, { ...podSelection(controller), signal })).items);
    const ready = pods.filter(canSurvive).sort((a, b) => createdAt(b) - createdAt(a));
    const witnesses = new Set(ready.map(toWitness));
    ledger.witnesses.set(key, witnesses);
    const survivor = await this.#findSurvivor(witnesses);
    return { workload, survivor, controller, pods: survivor ? [] : pods };
  }

  async #findSurvivor(witnesses: Set<Witness>): Promise<Witness | undefined> {
    for (const witness of witnesses) {
      if (this.#mayStay(witness) && (await this.#stays(witness.nodeName))) return witness;
      witnesses.delete(witness);
    }
    return undefined;
  }

  #mayStay({ uid, nodeName }: Witness): boolean {
    return !this.#context.ledger.leaving.has(uid) && !this.#context.isDraining(nodeName);
  }

  #stays(name: string): Promise<boolean> {
    const { client, signal } = this.#context;
    return this.#nodes.get(name, async () => {
      try {
        const node = await getIfExists(client, Nodes, { name }, { signal });
        return node !== undefined && !mayBeEmptied(node);
      } catch (error) {
        // A role may be limited to the node that it drains.
        if (isForbidden(error)) return true;
        throw error;
      }
    });
  }
}

function canSurvive(pod: V1Pod): boolean {
  return isReady(pod) && !isTerminating(pod) && !readSurgeRecord(pod) && Boolean(pod.spec?.nodeName);
}

function toWitness({ metadata, spec }: V1Pod): Witness {
  const { namespace = '', name = '', uid = '' } = metadata ?? {};
  return { namespace, name, uid, nodeName: spec?.nodeName ?? '' };
}
