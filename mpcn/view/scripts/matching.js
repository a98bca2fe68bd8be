// How the words of any cell's two reviews match. The scene holds what that is made of, which is far smaller.

import { descending, softmax, sum } from "./dom.js";

/** @import { Cell, Keys, Pair, Text } from "./types.js" */

/**
 * @typedef {object} Match
 * @property {number[][]} values  [side][word]: attention as a multiple of an even share, or a shared word's logit.
 * @property {number[][] | null} shares  Of the attention.
 * @property {number[][] | null} affinity  [user word][item word]
 * @property {string[][]} words  [side][word]
 * @property {(row: number, column: number) => number} strength  Of two words' match; 1 or more is a clear one.
 */

const MOST_PARTNERS = 4;
const LEAST_SHARED = 0.001; // of a logit, for a shared word to count as a match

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
 * @returns {Omit<Match, "words">}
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
  const rowMeans = affinity.map((row) => sum(row) / row.length);
  const columnMeans = columns.map((_, column) => sum(affinity.map((row) => row[column])) / rows.length);
  return {
    values: shares.map((own, side) => own.map((share, word) => (share * sizes[side]) / words[side][word].length)),
    shares,
    affinity,
    // A word that scores high with every word is no match.
    strength: (row, column) => affinity[row][column] - Math.max(rowMeans[row], columnMeans[column]),
  };
}

/**
 * A word matches only itself. Each use shows the whole word's value.
 * @param {(Text | null | undefined)[]} reviews
 * @param {Pair["words"]["whole"]} whole  The item's text, for where no review of it is shown.
 * @returns {Omit<Match, "words">}
 */
function share(reviews, whole) {
  const ids = reviews.map((review) => review?.tokens.flat() ?? []);
  const [ours, theirs] = [reviews[0]?.weights ?? {}, reviews[1]?.weights];
  const values = ids.map((own) => own.map((id) => (ours[id] ?? 0) * ((theirs ? theirs[id] : whole[id]?.[1]) ?? 0)));
  return {
    values,
    shares: null,
    affinity: null,
    strength: (row, column) => (ids[0][row] === ids[1][column] ? values[0][row] / LEAST_SHARED : 0),
  };
}

/**
 * @param {Pair} scene
 * @param {number} pointer
 * @param {Cell} cell
 * @returns {Match}
 */
export function match(scene, pointer, cell) {
  const texts = cell.map((place, side) => scene.reviews[side][place]?.text);
  const words = texts.map((text) => text?.pieces.filter((_, place) => place % 2) ?? []);
  const { kind, keys, whole } = scene.words;
  if (kind !== "attention") return { ...share(texts, whole), words };
  const tokens = texts.map((text) => text?.tokens ?? []);
  return { ...attend(keys[pointer % keys.length], tokens), words };
}

/**
 * The words of the other review that clearly match this one.
 * @param {Match} found
 * @param {number} side
 * @param {number} word
 */
export function partnersOf({ words, strength }, side, word) {
  const strengths = words[1 - side].map((_, other) => (side ? strength(other, word) : strength(word, other)));
  return descending(strengths)
    .slice(0, MOST_PARTNERS)
    .filter((other) => strengths[other] >= 1);
}

/** @param {string} word */
export const isWord = (word) => /[^\p{P}\s]/u.test(word);

/**
 * The clearest matches, with each two spellings once.
 * @param {Match} found
 * @returns {{cell: Cell, strength: number}[]}
 */
export function bestMatches({ words, strength }) {
  const [rows, columns] = words.map((own) => [...own.keys()].filter((word) => isWord(own[word])));
  /** @type {Map<string, {cell: Cell, strength: number}>} */
  const best = new Map();
  for (const row of rows) {
    for (const column of columns) {
      const value = strength(row, column);
      if (value < 1) continue;
      const key = `${words[0][row]} ${words[1][column]}`.toLowerCase();
      if (value > (best.get(key)?.strength ?? 0)) best.set(key, { cell: [row, column], strength: value });
    }
  }
  return [...best.values()].sort((one, other) => other.strength - one.strength);
}
