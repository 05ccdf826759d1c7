import type { V1Pod } from '@kubernetes/client-node';
import { getControllerOf, type Reader } from '@keelson/core';
import { isFinished, isTerminating, uidOf } from '../facts/pods.ts';
import { beforeSurge } from '../facts/surge-record.ts';
import type { Creator } from './admission.ts';
import { ClusterReader } from './cluster-reader.ts';
import { Cluster } from './cluster/cluster.ts';
import { Pacer } from './pacer.ts';
import { placeOf, type Prospect } from './prospect.ts';
import { readCluster, showsAutoscaler } from './read-cluster.ts';
import { Successors } from './replacement.ts';
import type { Move } from './simulation/scenario.ts';
import { simulate } from './simulation/simulate.ts';

interface Context {
  isDraining: (nodeName: string | undefined) => boolean;
  signal: AbortSignal;
}

interface Question {
  pod: V1Pod;
  surges: boolean;
}

/** Says, from the live cluster, what would become of a pod's replacement. It reads nothing until it is asked. */
export class Prospects {
  readonly #client: Reader & Creator;
  readonly #context: Context;
  #previous: Promise<unknown> = Promise.resolve();
  #next: { questions: Question[]; answers: Promise<Prospect[]> } | undefined;

  constructor(client: Reader & Creator, context: Context) {
    this.#client = client;
    this.#context = context;
  }

  /**
   * Pods that are asked about together share one reading, and compete for its room. That reading starts after the
   * call. `surges` says that the original would stay until it is replaced.
   * It rejects with the server's error if it may not list what the answer depends on.
   */
  async of(pod: V1Pod, { surges }: { surges: boolean }): Promise<Prospect> {
    if (!this.#next) {
      const questions: Question[] = [];
      const answers = this.#previous.then(() => {
        this.#next = undefined;
        return this.#answer(questions);
      });
      this.#previous = answers.catch(() => {});
      this.#next = { questions, answers };
    }
    const index = this.#next.questions.push({ pod, surges }) - 1;
    return (await this.#next.answers)[index] as Prospect;
  }

  async #answer(questions: Question[]): Promise<Prospect[]> {
    const { isDraining, signal } = this.#context;
    const pacer = new Pacer(signal);
    const asked = new Map(questions.map((question) => [uidOf(question.pod), question]));
    const homes = new Set(questions.map(({ pod }) => pod.spec?.nodeName));
    const isOut = (name: string | undefined): boolean => homes.has(name) || isDraining(name);
    const reader = new ClusterReader(this.#client, isOut, signal);
    const facts = await readCluster(reader, isOut);
    const [refusal] = reader.missingRights.values();
    if (refusal) throw refusal;
    const { snapshot, controllers } = facts;
    const cluster = await Cluster.of(snapshot, pacer);
    const successors = await Successors.in(facts, pacer);
    await successors.askServer(
      this.#client,
      questions.map(({ pod }) => beforeSurge(pod)),
      signal,
    );
    const moveOf = (pod: V1Pod, { surges }: Question): Move => ({
      ...successors.of(beforeSurge(pod)),
      pod,
      surges,
    });
    // The others may leave and so make way, whatever the filters say of them. They come later, and take no room.
    const moves = snapshot.pods
      .filter((pod) => isOut(pod.spec?.nodeName) && mayLeave(pod))
      .map((pod): Move => {
        const question = asked.get(uidOf(pod));
        return question ? moveOf(pod, question) : { pod };
      });
    const waves = [cluster.nodes.map(({ name }) => name).filter(isOut)];
    const workloadOf = (pod: V1Pod): string => controllers.workloadKeyOf(pod);
    const forecast = await simulate(cluster, { waves, comesBack: false, moves, workloadOf }, pacer);

    const byUid = new Map(moves.map((move) => [uidOf(move.pod), move]));
    const places = questions.map((question) => {
      const move = byUid.get(uidOf(question.pod)) ?? moveOf(question.pod, question);
      return placeOf(move, forecast.moves.get(move));
    });
    const hasAutoscaler =
      places.some(
        ({ place }, index) => place === 'no-room' || (place === 'own-node' && questions[index]?.surges),
      ) && (await showsAutoscaler(this.#client, snapshot.nodes, signal));
    return places.map((place) => ({ ...place, hasAutoscaler }));
  }
}

function mayLeave(pod: V1Pod): boolean {
  return (
    !isFinished(pod) &&
    !isTerminating(pod) &&
    !['DaemonSet', 'Node'].includes(getControllerOf(pod)?.kind ?? '')
  );
}
