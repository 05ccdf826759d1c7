const [QUOTE, COMMA, BACKSLASH] = [0x22, 0x2c, 0x5c];
// A square bracket differs from its brace in one bit.
const [OPEN, CLOSE, BRACE_BIT] = [0x7b, 0x7d, 0x20];

/** Calls `visit` for each comma, bracket and brace outside a string. */
function scan(json: Buffer, visit: (mark: number, index: number) => void): void {
  for (let index = 0; index < json.length; index++) {
    const byte = json[index] as number;
    if (byte === QUOTE) {
      while (++index < json.length && json[index] !== QUOTE) if (json[index] === BACKSLASH) index++;
    } else if (byte === COMMA) visit(COMMA, index);
    else if ((byte | BRACE_BIT) === OPEN || (byte | BRACE_BIT) === CLOSE) visit(byte | BRACE_BIT, index);
  }
}

/** How many values parsing would create, without creating them. */
export function countValues(json: Buffer): number {
  let count = 1;
  scan(json, (mark, index) => {
    if (mark === COMMA || (mark === OPEN && ((json[index + 1] as number) | BRACE_BIT) !== CLOSE)) count++;
  });
  return count;
}

/**
 * Cuts out the objects and lists at one depth, where the root is at 1. The outline has `[index]` in each place.
 * `undefined` if there are more than `maxParts`.
 */
export function cutOut(
  json: Buffer,
  depth: number,
  maxParts: number,
): { outline: Buffer; parts: Buffer[] } | undefined {
  const parts: Buffer[] = [];
  const pieces: Buffer[] = [];
  let [level, start] = [0, 0];
  scan(json, (mark, index) => {
    if (parts.length > maxParts) return;
    if (mark === OPEN && ++level === depth) {
      pieces.push(json.subarray(start, index), Buffer.from(`[${parts.length}]`));
      start = index;
    } else if (mark === CLOSE && level-- === depth) {
      parts.push(json.subarray(start, index + 1));
      start = index + 1;
    }
  });
  if (parts.length > maxParts) return undefined;
  return { outline: Buffer.concat([...pieces, json.subarray(start)]), parts };
}
