const MAX_LINE_LENGTH = 32 * 1024 * 1024;

/** Joins the pieces of a stream into lines, in linear time however they are cut. */
export class LineSplitter {
  #unfinished = '';

  get isMidLine(): boolean {
    return this.#unfinished.trim() !== '';
  }

  /** The lines that this piece completes, or `undefined` if one is over 32 MiB, more than any server stores. */
  push(piece: string): string[] | undefined {
    const lines = piece.split('\n');
    lines[0] = this.#unfinished + lines[0];
    if (lines.some((line) => line.length > MAX_LINE_LENGTH)) return undefined;
    this.#unfinished = lines.pop() ?? '';
    return lines.filter((line) => line !== '');
  }
}
