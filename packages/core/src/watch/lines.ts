const LONGEST_LINE = 32 * 1024 * 1024;

/** Joins the pieces of a stream into lines, in linear time however they are cut. */
export class LineSplitter {
  #unfinished = '';

  get isMidLine(): boolean {
    return this.#unfinished.trim() !== '';
  }

  push(piece: string): string[] {
    const lines = piece.split('\n');
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() ?? '';
    if (this.#unfinished.length > LONGEST_LINE) {
      throw new RangeError('A watch event is over 32 MiB, which is more than any API server stores.');
    }
    return lines.filter((line) => line !== '');
  }
}
