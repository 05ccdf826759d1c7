/** A linear congruential generator: all that a case does follows from its seed. */
export function createDice(seed) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return {
    next,
    chance: (odds) => next() < odds,
    upTo: (most) => Math.floor(next() * (most + 1)),
    pick: (...all) => all[Math.floor(next() * all.length)],
  };
}
