import { stripVTControlCharacters, styleText } from 'node:util';
import { formatKey, printable } from '@keelson/core';
import type { DrainEvent, PodReport, PodState } from '@keelson/drain';
import { formatTable, noteOn } from './wording.ts';

type Show = (event: DrainEvent) => void;
type Color = Parameters<typeof styleText>[0];

const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const SETTLED = new Set<PodState>(['evicted', 'deleted', 'gone', 'completed', 'unconfirmed']);
const COLORS: Partial<Record<PodState, Color>> = {
  blocked: 'yellow',
  unconfirmed: 'yellow',
  refused: 'red',
  failed: 'red',
  replacing: 'cyan',
  terminating: 'cyan',
  evicted: 'green',
  deleted: 'green',
  skipped: 'dim',
};

/** A display that redraws itself on a terminal, and one line per step anywhere else. */
export function showProgress(stream: NodeJS.WriteStream): Show {
  if (stream.isTTY && process.env['TERM'] !== 'dumb') return new LiveDisplay(stream).show;
  return (event) =>
    void stream.write(
      describe(event)
        .map((line) => `${event.node}: ${line}\n`)
        .join(''),
    );
}

function describe(event: DrainEvent): string[] {
  const podLine = (pod: PodReport): string =>
    `${formatKey(pod)} ${pod.state}${noteOn(pod) && ` (${noteOn(pod)})`}`;
  switch (event.type) {
    case 'started':
      return event.pods.filter(({ state }) => state !== 'pending').map(podLine);
    case 'pod':
      return [podLine(event.pod)];
    case 'waiting':
      return [`waiting for ${event.for}: ${printable(event.names.join(', '))}`];
    case 'retrying':
      return [`retrying: ${event.message}`];
    case 'finished':
      return [
        `${event.report.drained ? 'drained' : 'not drained'} after ${(event.report.durationMs / 1000).toFixed(1)} s`,
        // After Ctrl-C nothing else tells that a clean-up step failed.
        ...event.report.warnings.map((warning) => `warning: ${warning}`),
      ];
    default:
      return [event.type.replace('-', ' ')];
  }
}

interface NodeView {
  status: string;
  pods: Map<string, PodReport>;
}

class LiveDisplay {
  readonly #stream: NodeJS.WriteStream;
  readonly #nodes = new Map<string, NodeView>();
  #linesDrawn = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
  }

  readonly show: Show = (event) => {
    const view = this.#nodes.get(event.node) ?? { status: '', pods: new Map<string, PodReport>() };
    this.#nodes.set(event.node, view);
    const pods = event.type === 'started' ? event.pods : event.type === 'pod' ? [event.pod] : [];
    for (const pod of pods) view.pods.set(pod.uid, pod);
    view.status = event.type === 'started' || event.type === 'pod' ? 'draining' : describe(event).join('; ');
    if (event.type === 'finished') {
      this.#nodes.delete(event.node);
      this.#draw(this.#render(event.node, view, Infinity));
    } else {
      this.#timer ??= setTimeout(() => this.#draw([]), REDRAW_MS);
    }
  };

  /** `finalLines` scroll away; the running nodes below them are drawn over next time, so they must fit the screen. */
  #draw(finalLines: string[]): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const room = Math.max(1, (this.#stream.rows || 24) - 2);
    const share = Math.max(0, Math.floor(room / this.#nodes.size) - 2);
    const live = [...this.#nodes].flatMap(([node, view]) => this.#render(node, view, share)).slice(0, room);
    const erase = `\r${this.#linesDrawn > 0 ? `\x1b[${this.#linesDrawn}A` : ''}\x1b[J`;
    this.#stream.write(
      erase + [...finalLines, ...live.map((line) => this.#fit(line))].map((line) => `${line}\n`).join(''),
    );
    this.#linesDrawn = live.length;
  }

  #render(node: string, { status, pods }: NodeView, mostPods: number): string[] {
    const all = [...pods.values()];
    const leaving = all.filter(({ state }) => state !== 'skipped');
    const left = leaving.filter(({ state }) => SETTLED.has(state)).length;
    const filled = leaving.length > 0 ? Math.round((left / leaving.length) * BAR_WIDTH) : BAR_WIDTH;
    const isQuiet = ({ state }: PodReport): number => Number(SETTLED.has(state) || state === 'skipped');
    const shown =
      all.length > mostPods ? all.toSorted((a, b) => isQuiet(a) - isQuiet(b)).slice(0, mostPods) : all;
    const rows = formatTable(shown.map((pod) => [formatKey(pod), pod.state, noteOn(pod)]));
    return [
      `${this.#paint('bold', node)} ${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${left}/${leaving.length} ${status}`,
      ...rows.map((row, index) => this.#paint(COLORS[shown[index]?.state ?? 'pending'] ?? 'reset', row)),
      ...(shown.length < all.length ? [`  and ${all.length - shown.length} more`] : []),
    ];
  }

  #paint(color: Color, text: string): string {
    return styleText(color, text, { stream: this.#stream });
  }

  /** A line that wrapped would throw off the count of lines to erase. */
  #fit(line: string): string {
    const plain = stripVTControlCharacters(line);
    const columns = this.#stream.columns || 80;
    return plain.length < columns ? line : `${plain.slice(0, columns - 2)}…`;
  }
}
