// Random choices that a seed fixes, so that it means the same page everywhere.

/** A small generator (mulberry32). @param {number} seed */
function randomFrom(seed) {
  let state = Math.imul(seed, 2654435761);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Each named stream is independent, so a new draw in one moves nothing in another. @param {number} seed */
export function diceOf(seed, stream = "") {
  const random = randomFrom([...stream].reduce((sum, letter) => Math.imul(sum, 65599) + letter.charCodeAt(0), seed));
  return {
    random,
    /** @template T @param {T[]} choices */
    pick: (...choices) => choices[Math.floor(random() * choices.length)],
    /** @param {number} probability */
    chance: (probability) => random() < probability,
    /** A word that exposes a stale or invented reply. */
    code: () =>
      `K${Math.floor(random() * 36 ** 5)
        .toString(36)
        .toUpperCase()}`,
  };
}

/** @typedef {ReturnType<typeof diceOf>} Dice */
