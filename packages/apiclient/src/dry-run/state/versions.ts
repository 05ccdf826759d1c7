// Above every real version, so that simulated ones compare as newer, and still exact as a number.
export const FIRST_VERSION = 9e15;

/** How far a reader has come in the two histories that a dry run shows as one. */
export interface Cursor {
  simulated: number;
  real: string | undefined;
}

export function formatCursor({ simulated, real }: Cursor): string {
  return real ? `${simulated}.${real}` : String(simulated);
}

/** Takes a list's or a bookmark's version, or an object's. A real object's comes before all that is simulated. */
export function parseCursor(version: string | undefined): Cursor {
  const [, simulated, real] = /^(9\d{15})(?:\.(.+))?$/.exec(version ?? '') ?? [];
  return simulated ? { simulated: Number(simulated), real } : { simulated: FIRST_VERSION, real: version };
}
