// Above every real version, so that pretended ones compare as newer, and still exact as a number.
export const FIRST_VERSION = 9e15;

/** How far a reader has come in the two histories that a dry run shows as one. */
export interface Cursor {
  pretended: number;
  real: string | undefined;
}

export function formatCursor({ pretended, real }: Cursor): string {
  return real ? `${pretended}.${real}` : String(pretended);
}

/** Takes a list's or a bookmark's version, or an object's. A real object's comes before all that is pretended. */
export function parseCursor(version: string | undefined): Cursor {
  const [, pretended, real] = /^(9\d{15})(?:\.(.+))?$/.exec(version ?? '') ?? [];
  return pretended ? { pretended: Number(pretended), real } : { pretended: FIRST_VERSION, real: version };
}
