// What the words of a review are shaded by. Every scale is fixed, so that even attention looks even.

import { descending, isolated, mark, plain, signed, sum, tint } from "./dom.js";
import { isWord } from "./matching.js";

/** @import { Cell, Pair, Scene, State } from "./types.js" */
/** @import { Match } from "./matching.js" */

/**
 * @typedef {object} Scale
 * @property {"attention" | "shared" | "stars"} kind
 * @property {string} name
 * @property {number[][]} values  [side][word]
 * @property {(value: number) => string} label
 * @property {(value: number) => string} shade
 * @property {number} full  The value at which the shade is strongest.
 */

export const FULL_MATCH = 0.05;
const FULL_ATTENTION = 8; // times an even share
const ALMOST_EVEN = 1.5;
const NAMED_WORDS = 3;

/** @type {(scene: Pair | Scene, side: number, place: number) => Scene["ledger"]["picked"]} */
export const effectsOf = (scene, side, place) =>
  "ledger" in scene ? scene.ledger.picked.filter((source) => source.side === side && source.place === place) : [];

/** What the words of these reviews add to the score as their cards have it, or null if none is picked. @type {(scene: Pair, cell: Cell) => number | null} */
export function worthOfWords(scene, cell) {
  const effects = cell.flatMap((place, side) => effectsOf(scene, side, place));
  return effects.length
    ? sum(effects.filter(({ via }) => via === "words").map(({ value }) => +value.toFixed(2)))
    : null;
}

/**
 * @param {Pair} scene
 * @param {Cell} cell
 * @param {Match} found
 * @returns {Scale}
 */
export function ownScale(scene, cell, found) {
  const { accent } = scene.colours;
  const [name] = Object.values(scene.about.shadings);
  if (found.shares) {
    return {
      kind: "attention",
      name,
      values: found.values,
      label: (times) => `${times.toFixed(1)}× an even share`,
      shade: (times) => tint(accent, Math.log(times) / Math.log(FULL_ATTENTION)),
      full: FULL_ATTENTION,
    };
  }
  // A shaded word would pass for a cause, so none is shaded unless the match counts.
  const counts = (worthOfWords(scene, cell) ?? 0) >= scene.noticeable;
  return {
    kind: "shared",
    name,
    values: found.values.map((own) => own.map((value) => (counts ? value : 0))),
    label: (value) => plain(value, 3),
    shade: (value) => tint(accent, value / FULL_MATCH),
    full: FULL_MATCH,
  };
}

/** @type {(parent: Element, scene: Pair) => void} */
export const drawAttentionKey = (parent, { colours }) =>
  mark(parent, `linear-gradient(to right, transparent, ${tint(colours.accent, 1)})`, "attention", ".wide");

/**
 * One scale, or two to compare. A shading that is known only for the picked reviews gives way to the cell's own.
 * @param {Scene} scene
 * @param {State} state
 * @param {Cell} cell
 * @param {Match} found
 * @returns {Scale[]}
 */
export function scalesOf(scene, state, cell, found) {
  const { up, down } = scene.colours;
  const picked = String(cell) === String(scene.run.cells[state.pointer]);
  const full = 5 * scene.noticeable;
  /** @type {Scale[]} */
  const scales = state.shade.map((name) => {
    const { label, values } = scene.shadings[name];
    if (!picked || !values) return ownScale(scene, cell, found);
    return {
      kind: "stars",
      name: label,
      values: cell.map((place, side) => values[`${side}-${place}`] ?? []),
      label: (stars) => signed(stars),
      shade: (stars) => tint(stars < 0 ? down : up, Math.abs(stars) / full),
      full,
    };
  });
  return scales.filter((scale, place) => !place || scale.name !== scales[0].name);
}

/**
 * The few words that count most. Stars are added up over a word's uses, as in the waterfall.
 * @param {Scale} scale
 * @param {string[]} words
 * @param {number[]} values
 */
export function topWords(scale, words, values) {
  const least = { attention: ALMOST_EVEN, shared: 0.0005, stars: 0.005 }[scale.kind];
  /** @type {Map<string, {word: string, value: number}>} */
  const totals = new Map();
  for (const [place, word] of words.entries()) {
    const total = totals.get(word.toLowerCase()) ?? { word, value: 0 };
    const value = values[place] ?? 0;
    total.value = scale.kind === "stars" ? total.value + value : Math.max(total.value, value);
    totals.set(word.toLowerCase(), total);
  }
  const entries = [...totals.values()].filter(({ word, value }) => isWord(word) && Math.abs(value) >= least);
  const top = descending(entries.map(({ value }) => Math.abs(value))).slice(0, NAMED_WORDS);
  const named = top.map((place) => {
    const { word, value } = entries[place];
    return scale.kind === "stars" ? `${isolated(word)} ${signed(value)}` : isolated(word);
  });
  if (scale.kind === "attention")
    return named.length ? `Most attention: ${named.join(", ")}` : "Attention is almost even";
  if (scale.kind === "shared") return named.length ? `Shared: ${named.join(", ")}` : "";
  return `${scale.name}: ${named.join(", ") || "no word stands out"}`;
}
