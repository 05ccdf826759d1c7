import { printable } from '@keelson/core/toolkit';
import type { DrainEvent, FleetEvent, NodeResult, PodReport, PodState } from '@keelson/drain';
import type { Screen, Style } from './screen.ts';
import { describeDrainStep, describePhase, describePod, describeUnsettled } from './steps.ts';
import { count, formatDuration } from './text.ts';

interface NodeView {
  startedAt: number;
  phase: string;
  phaseStartedAt: number;
  /** What the node waits for, other than its pods. */
  waits: string[];
  pods: Map<string, { pod: PodReport; since: number }>;
}

const REDRAW_MS = 200;
const BAR_WIDTH = 24;
const DRAINING = describePhase('draining');
const GONE = new Set<PodState>(['evicted', 'deleted', 'gone', 'completed', 'unconfirmed']);
/** The states that hold a node up, causes first. */
const HOLDING: [PodState, Style][] = [
  ['refused', 'red'],
  ['failed', 'red'],
  ['blocked', 'yellow'],
  ['waiting', 'yellow'],
  ['replacing', 'cyan'],
  ['terminating', 'dim'],
];

/** Shows each running node with what it waits for, and for how long. A finished node leaves one line behind. */
export class LiveDisplay {
  readonly #screen: Screen;
  readonly #title: string;
  readonly #startedAt = performance.now();
  readonly #nodes = new Map<string, NodeView>();
  readonly #timer: NodeJS.Timeout;
  #total = 1;
  #finished = 0;
  #fleetWait: string | undefined;

  constructor(screen: Screen, title: string) {
    this.#screen = screen;
    this.#title = title;
    this.#timer = setInterval(() => this.#draw(), REDRAW_MS);
  }

  readonly onDrain = (event: DrainEvent): void => {
    const view = this.#viewOf(event.node);
    const pods = event.type === 'started' ? event.pods : event.type === 'pod' ? [event.pod] : [];
    for (const pod of pods) {
      const before = view.pods.get(pod.uid);
      view.pods.set(pod.uid, {
        pod,
        since: before?.pod.state === pod.state ? before.since : performance.now(),
      });
    }
    view.waits = event.type === 'waiting' || event.type === 'retrying' ? describeDrainStep(event) : [];
    if (event.type === 'rolled-back') this.#screen.print([`${event.node}: rolled back`]);
    if (event.type !== 'finished') return;
    const notable = event.report.pods.filter(
      ({ state, warning, bypassedBudgets }) =>
        state === 'unconfirmed' || bypassedBudgets.length > 0 || (warning && GONE.has(state)),
    );
    const lines = [...notable.map((pod) => describePod(pod)), ...describeDrainStep(event).slice(1)];
    this.#screen.print(
      lines.map((line) => this.#screen.paint('yellow', printable(`${event.node}: ${line}`))),
    );
  };

  readonly onFleet = (event: FleetEvent): void => {
    this.#fleetWait = event.type === 'waiting' ? event.message : undefined;
    if (event.type === 'started') this.#total = event.nodes.length;
    if (event.type === 'node-finished') this.#finish(event.result);
    if (event.type !== 'phase') return;
    const view = this.#viewOf(event.node);
    const phase = describePhase(event.phase);
    if (phase !== view.phase) Object.assign(view, { phase, phaseStartedAt: performance.now() });
    view.waits = event.unsettled?.map(describeUnsettled) ?? [];
  };

  close(): void {
    clearInterval(this.#timer);
    this.#screen.show([]);
  }

  #viewOf(node: string): NodeView {
    const now = performance.now();
    const view = this.#nodes.get(node) ?? {
      startedAt: now,
      phase: DRAINING,
      phaseStartedAt: now,
      waits: [],
      pods: new Map(),
    };
    this.#nodes.set(node, view);
    return view;
  }

  #finish({ node, outcome, skipped, message = '', report, replacedBy }: NodeResult): void {
    const took = elapsed(this.#viewOf(node).startedAt);
    const moved = report?.pods.filter(({ state }) => GONE.has(state)) ?? [];
    const surged = moved.filter((pod) => pod.surged).length;
    const pods = report
      ? `, ${count(moved.length, 'pod')} moved${surged > 0 ? ` (${surged} by surge)` : ''}`
      : '';
    const [style, mark, text]: [Style, string, string] = skipped
      ? ['dim', '-', `skipped. ${printable(message)}`]
      : outcome === 'drained'
        ? ['green', '✓', `${replacedBy ? `replaced by ${replacedBy}` : 'done'} in ${took}${pods}`]
        : ['red', '✗', `stopped after ${took}${pods}`];
    this.#nodes.delete(node);
    this.#finished++;
    if (skipped === 'finished') return;
    this.#screen.print([`${this.#screen.paint(style, mark)} ${node}  ${text}`]);
  }

  #draw(): void {
    const screen = this.#screen;
    const filled = Math.round((this.#finished / this.#total) * BAR_WIDTH);
    const bar = `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)}`;
    const share = Math.max(1, Math.floor((screen.rows - 2) / this.#nodes.size));
    screen.show([
      '',
      `${screen.paint('bold', this.#title)}  ${bar}  ${this.#finished}/${count(this.#total, 'node')}  ${elapsed(this.#startedAt)}`,
      ...(this.#fleetWait ? [screen.paint('yellow', printable(this.#fleetWait))] : []),
      ...[...this.#nodes].slice(0, screen.rows).flatMap(([node, view]) => this.#render(node, view, share)),
    ]);
  }

  #render(node: string, { phase, phaseStartedAt, waits, pods }: NodeView, rows: number): string[] {
    const screen = this.#screen;
    const leaving = [...pods.values()].filter(({ pod }) => pod.state !== 'skipped');
    const gone = leaving.filter(({ pod }) => GONE.has(pod.state)).length;
    const tally = phase === DRAINING ? `, ${gone}/${count(leaving.length, 'pod')} moved` : '';
    const details = [
      ...waits.map((wait) => `  ${screen.paint('yellow', printable(wait))}`),
      ...HOLDING.flatMap(([state, style]) =>
        leaving
          .filter(({ pod }) => pod.state === state)
          .map(({ pod, since }) => `  ${screen.paint(style, printable(describePod(pod, elapsed(since))))}`),
      ),
    ];
    const lines = [`${screen.paint('bold', node)}  ${phase}${tally}  ${elapsed(phaseStartedAt)}`];
    for (const [index, detail] of details.entries()) {
      const wrapped = screen.wrap([detail]);
      const isLast = index === details.length - 1;
      if (lines.length + wrapped.length + (isLast ? 0 : 1) > rows)
        return rows > 1 ? [...lines, `  and ${details.length - index} more`] : lines;
      lines.push(...wrapped);
    }
    return lines;
  }
}

function elapsed(since: number): string {
  return formatDuration(performance.now() - since);
}
