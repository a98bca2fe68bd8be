// How the words of any cell's two reviews match. The scene holds what that is made of, which is far smaller.

import { descending, softmax, sum } from "./dom.js";

/** @import { Cell, Keys, Review, Scene } from "./types.js" */

/**
 * @typedef {object} Match
 * @property {number[][]} values  [side][word]: attention as a multiple of an even share, or a shared word's logit.
 * @property {number[][] | null} shares  Of the attention.
 * @property {number[][] | null} affinity  [user word][item word]
 * @property {(side: number, word: number) => number[]} partners  In the other review.
 */

const MOST_PARTNERS = 4;
const CLEAR_MATCH = 1; // affinity above both words' own means

/** @type {WeakMap<Keys, Float32Array>} */
const decoded = new WeakMap();

/** @param {Keys} keys */
function table(keys) {
  if (!decoded.has(keys)) {
    const text = atob(keys.values);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    const numbers = new Float32Array(new Int16Array(bytes.buffer));
    for (let at = 0; at < numbers.length; at++) numbers[at] *= keys.scale;
    decoded.set(keys, numbers);
  }
  return /** @type {Float32Array} */ (decoded.get(keys));
}

/**
 * @param {Float32Array[]} vectors
 * @param {number} width
 */
function mean(vectors, width) {
  const found = new Float32Array(width);
  for (const vector of vectors) for (let at = 0; at < width; at++) found[at] += vector[at] / vectors.length;
  return found;
}

/**
 * @param {Float32Array} one
 * @param {Float32Array} other
 */
function dot(one, other) {
  let total = 0;
  for (let at = 0; at < one.length; at++) total += one[at] * other[at];
  return total;
}

/**
 * Word co-attention, as mpcn/model/steps.py has it: the softmax of each token's mean affinity.
 * @param {Keys[]} keys  By side. The user's are already multiplied by Mw.
 * @param {number[][][]} words  [side][word][token]
 * @returns {Match}
 */
function attend(keys, words) {
  const { width } = keys[0];
  const vectors = words.map((own, side) =>
    own.map((word) => word.map((row) => table(keys[side]).subarray(row * width, (row + 1) * width))),
  );
  const means = vectors.map((own) => mean(own.flat(), width));
  const shares = vectors.map((own, side) => {
    const byToken = softmax(own.flat().map((vector) => dot(vector, means[1 - side])));
    return own.map((word) => sum(byToken.splice(0, word.length)));
  });
  const sizes = words.map((own) => own.flat().length);
  const [rows, columns] = vectors.map((own) => own.map((word) => mean(word, width)));
  const affinity = rows.map((row) => columns.map((column) => dot(row, column)));
  /** @type {(side: number, word: number) => number[]} */
  const line = (side, word) => (side ? affinity.map((row) => row[word]) : affinity[word]);
  /** @type {(side: number, word: number) => number} */
  const usual = (side, word) => sum(line(side, word)) / line(side, word).length;
  return {
    values: shares.map((own, side) => own.map((share, word) => (share * sizes[side]) / words[side][word].length)),
    shares,
    affinity,
    // A word that scores high with every word is no match.
    partners(side, word) {
      const beyond = line(side, word).map((cell, other) => cell - Math.max(usual(side, word), usual(1 - side, other)));
      return descending(beyond)
        .slice(0, MOST_PARTNERS)
        .filter((other) => beyond[other] >= CLEAR_MATCH);
    },
  };
}

/**
 * A word matches only itself. Each use shows the whole word's value.
 * @param {(Review | undefined)[]} reviews
 * @param {Scene["words"]["whole"]} whole  The item's text, for where no review of it is shown.
 * @returns {Match}
 */
function share(reviews, whole) {
  const ids = reviews.map((review) => review?.tokens.flat() ?? []);
  const [ours, theirs] = [reviews[0]?.weights ?? {}, reviews[1]?.weights];
  return {
    values: ids.map((own) => own.map((id) => (ours[id] ?? 0) * ((theirs ? theirs[id] : whole[id]?.[1]) ?? 0))),
    shares: null,
    affinity: null,
    partners: (side, word) => [...ids[1 - side].keys()].filter((other) => ids[1 - side][other] === ids[side][word]),
  };
}

/**
 * @param {Scene} scene
 * @param {number} pointer
 * @param {Cell} cell
 */
export function match(scene, pointer, cell) {
  const reviews = cell.map((place, side) => scene.reviews[side][place]);
  const { kind, keys, whole } = scene.words;
  if (kind !== "attention") return share(reviews, whole);
  const words = reviews.map((review) => review?.tokens ?? []);
  return attend(keys[pointer % keys.length], words);
}
