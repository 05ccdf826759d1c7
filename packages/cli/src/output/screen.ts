import { styleText } from 'node:util';
import { createLogUpdate } from 'log-update';
import wrapAnsi from 'wrap-ansi';
import type { Writer } from '@keelson/core';

export type Style = Parameters<typeof styleText>[0];

/** One output stream: lines that stay and, on a terminal, a live part below them. Callers escape untrusted text. */
export class Screen {
  readonly #stream: NodeJS.WriteStream;
  readonly #redraw: ReturnType<typeof createLogUpdate> | undefined;
  #live = '';

  constructor(writer: Writer) {
    this.#stream = writer as NodeJS.WriteStream;
    const isTerminal = this.#stream.isTTY && this.#stream.columns > 0 && process.env['TERM'] !== 'dumb';
    // A hidden cursor would stay hidden after `kill -9`.
    this.#redraw = isTerminal ? createLogUpdate(this.#stream, { showCursor: true }) : undefined;
  }

  get isTerminal(): boolean {
    return this.#redraw !== undefined;
  }

  /** How many lines the live part may have. */
  get rows(): number {
    return Math.max(1, this.#stream.rows - 2);
  }

  paint(style: Style, text: string): string {
    return this.isTerminal && this.#stream.hasColors?.()
      ? styleText(style, text, { validateStream: false })
      : text;
  }

  print(lines: readonly string[]): void {
    if (lines.length === 0) return;
    if (this.#live) this.#redraw?.clear();
    this.#stream.write(`${this.wrap(lines).join('\n')}\n`);
    if (this.#live) this.#redraw?.(this.#live);
  }

  /** Replaces the live part. */
  show(lines: readonly string[]): void {
    this.#live = this.wrap(lines).slice(0, this.rows).join('\n');
    if (this.#live) this.#redraw?.(this.#live);
    else this.#redraw?.clear();
  }

  /** On a terminal, breaks long lines between words, and indents what follows. A log keeps its lines whole. */
  wrap(lines: readonly string[]): readonly string[] {
    if (!this.isTerminal) return lines;
    const { columns } = this.#stream;
    return lines.flatMap((line) => {
      if (!wrapAnsi(line, columns, { hard: true, trim: false }).includes('\n')) return line;
      const indent = ' '.repeat(Math.min(line.search(/\S|$/), columns / 2));
      const parts = wrapAnsi(line, Math.max(1, columns - indent.length - 2), { hard: true }).split('\n');
      return parts.map((part, index) => `${indent}${index > 0 ? '  ' : ''}${part}`);
    });
  }
}
