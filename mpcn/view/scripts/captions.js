// What the picture says of its stages, and of the cell under the mouse.

import { amountOf, partiesOf } from "./cards.js";
import { isolated, plain, signed } from "./dom.js";
import { headOf, noiseOf } from "./logits.js";
import { worthOfWords } from "./shading.js";

/** @import { Cell, Scene, State } from "./types.js" */
/** @import { Scale } from "./shading.js" */

const CANCELLED = 0.25; // of the larger of two opposite effects

/** @type {(scene: Scene, state: State) => string} */
export function matchingLine({ about }, { effect, pointer }) {
  if (effect) return `Each cell shows how the ${about.noun} would change with pointer ${pointer + 1} there.`;
  if (about.unit === "stars")
    return "Co-attention: the stronger a cell's colour, the better the words of its two reviews match.";
  return "A stronger cell has more words in common. Pale reviews were not liked, so they are unused.";
}

/**
 * Shading draws the eye, so this says at once what the words are worth.
 * @param {Scene} scene
 * @param {Cell} cell
 * @param {Scale} scale
 */
export function readingLine(scene, cell, scale) {
  const worth = worthOfWords(scene, cell);
  if (worth === null) return "The pointer has no review to pick.";
  const slight = Math.abs(worth) < scene.noticeable;
  const amount = Math.abs(worth) < 0.005 ? "nothing" : `${slight ? "only " : ""}${amountOf(scene, worth)}`;
  if (scale.kind === "shared") return `Words shared with the item's reviews add ${amount}.`;
  if (scale.kind === "stars") return `Blue words raise the rating, and red ones lower it.`;
  const each = cell.map((place, side) => worthOfWords(scene, side ? [-1, place] : [place, -1]) ?? 0);
  const larger = Math.max(...each.map(Math.abs));
  if (slight && larger >= 0.005 && Math.abs(worth) < CANCELLED * larger) {
    return "Shaded words got attention. These two texts cancel out.";
  }
  return `Shaded words got attention${slight ? ", but these two texts add" : ". These two texts add"} ${amount}.`;
}

/** @type {(scene: Scene, state: State, side: number, place: number) => string} */
function describeReview(scene, state, side, place) {
  const review = scene.reviews[side][place];
  const name = `${partiesOf(scene, side, review).map(isolated).join(" on ")}, ${review.stars}★`;
  if (side >= scene.gumbel.length) return `${name}.`;
  const { logits, terms } = headOf(scene, state.pointer);
  const parts = Object.entries(terms[side]).map(([term, values]) => `${term.toLowerCase()} ${plain(values[place])}`);
  const noise = noiseOf(scene, state, side)[place];
  return `${name}: logit ${plain(logits[side][place])} (${parts.join(", ")})${noise ? `, noise ${signed(noise)}` : ""}.`;
}

/** @type {(scene: Scene, state: State, cell: Cell) => string} */
export function describeCell(scene, state, [row, column]) {
  if (row < 0 || column < 0) return describeReview(scene, state, Number(row < 0), Math.max(row, column));
  const { about } = scene;
  const said = [`${about.cell} ${plain(headOf(scene, state.pointer).cells[row][column])}.`];
  const score = scene.effects?.[state.pointer][row][column];
  if (score !== undefined) {
    const written = about.unit === "stars" ? plain(score) : signed(score);
    said.push(`With pointer ${state.pointer + 1} here, the ${about.noun} is ${written}.`);
  }
  return said.join(" ");
}
