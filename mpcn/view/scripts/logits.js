// Why a pointer took the review that it took: its logits, their terms, and the noise.

import { descending, sum } from "./dom.js";

/** @import { Scene, State } from "./types.js" */

export const LUCK = "luck";
export const FORCING = "forcing";

/** @type {(scene: Scene, pointer: number) => Scene["heads"][0]} */
export const headOf = (scene, pointer) => scene.heads[pointer % scene.heads.length];

/** @type {(scene: Scene, pointer: number, side: number) => number[]} */
export const logitsOf = (scene, pointer, side) => headOf(scene, pointer).logits[side];

/** What the temperature adds to each logit. @type {(scene: Scene, state: State, side: number) => number[]} */
export const noiseOf = (scene, { pointer }, side) =>
  scene.gumbel[side][pointer].map((noise) => scene.run.temperature * noise);

/**
 * Whether a pointer may take each review: it is not closed, and no earlier pointer has it.
 * @param {Scene} scene
 * @param {State} state
 * @param {number} side
 */
export function openTo(scene, state, side) {
  const all = scene.reviews[side].map((review) => !review.closed);
  let open = all;
  for (const pick of scene.replacement ? [] : scene.run.picks[side].slice(0, state.pointer)) {
    open = open.map((free, review) => free && review !== pick);
    if (!open.includes(true)) open = all;
  }
  return open;
}

/**
 * The term of the logit that decided a pick, or luck, or forcing. It is null where there was no choice.
 * Of the terms without which another review would win, or else of all, it is the one in which the pick leads most.
 * @param {Scene} scene
 * @param {State} state
 * @param {number} side
 */
export function deciderOf(scene, state, side) {
  if (scene.forced[state.pointer]) return FORCING;
  const open = openTo(scene, state, side);
  const rivals = [...open.keys()].filter((review) => open[review]);
  if (rivals.length < 2) return null;

  const pick = scene.run.picks[side][state.pointer];
  const { logits, terms } = headOf(scene, state.pointer);
  /** @param {(review: number) => number} score */
  const wins = (score) => rivals.every((review) => score(review) <= score(pick) + 1e-6);
  if (!wins((review) => logits[side][review])) return LUCK;

  const all = Object.entries(terms[side]);
  const needed = all.filter(([, term]) => !wins((review) => logits[side][review] - term[review]));
  const candidates = needed.length ? needed : all;
  const leads = candidates.map(([, term]) => term[pick] - sum(rivals.map((review) => term[review])) / rivals.length);
  return candidates[descending(leads)[0]][0];
}
