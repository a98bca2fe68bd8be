// Word by word: the affinity between two reviews' words, or the words that they share.

import { add, clipped, descending, plain, shape, slanted, within } from "./dom.js";
import { drawGrid } from "./grid.js";
import { match } from "./matching.js";
import { FULL_MATCH } from "./shading.js";

/** @import { Cell, Scene, State } from "./types.js" */
/** @import { Match } from "./matching.js" */

const MOST_WORDS = 100; // a side
const WORD_SIZE = 13; // px
const WORD_MARGIN = [96, 74]; // left and top

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {Match} found
 */
function drawAffinities(root, scene, { words, values, affinity }) {
  if (!affinity) return;
  const [left, top] = WORD_MARGIN;
  const [rows, columns] = values.map((own) =>
    descending(own)
      .slice(0, MOST_WORDS)
      .sort((one, other) => one - other),
  );
  const most = Math.max(3, ...affinity.map((row) => Math.max(...row)));
  const cut = words.some((own) => own.length > MOST_WORDS)
    ? ` Each side shows its ${MOST_WORDS} most attended words.`
    : "";
  const key = `The colour is the affinity of two words, from 0 to ${plain(most, 1)}. A word's attention comes from the mean of its row or column, so stripes matter more than single cells.`;
  add(root, "p", key + cut);

  const size = { width: left + columns.length * WORD_SIZE + 50, height: top + rows.length * WORD_SIZE };
  const svg = shape(root, "svg", { ...size, class: "word-map", "font-size": 11, role: "img" });
  svg.ariaLabel = "The affinity between the two reviews' words. Each word in the picture names its best matches.";
  drawGrid(
    svg,
    rows.map((row) => columns.map((column) => within(affinity[row][column] / most))),
    { left, top, width: WORD_SIZE, height: WORD_SIZE },
    ["", scene.colours.accent],
    (down, across) => {
      const [row, column] = [rows[down], columns[across]];
      return `${words[0][row]} × ${words[1][column]}: ${plain(affinity[row][column])}`;
    },
  );
  for (const [side, listed] of [rows, columns].entries()) {
    for (const [place, word] of listed.entries()) {
      const along = (side ? left : top) + place * WORD_SIZE;
      const at = side ? slanted(along + 9, top - 4, -60) : { x: left - 4, y: along + 10, "text-anchor": "end" };
      shape(svg, "text", { ...at, class: `ink-${side}` }, clipped(words[side][word], 15));
    }
  }
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {Cell} cell
 */
function drawShared(root, scene, cell) {
  const [ours, theirs] = cell.map((place, side) => scene.reviews[side][place]?.text?.weights);
  const words = Object.entries(ours ?? {}).map(([key, weight]) => {
    const [name, whole] = scene.words.whole[Number(key)];
    return { name, row: weight * whole, cell: weight * (theirs ? (theirs[Number(key)] ?? 0) : whole) };
  });
  const ranked = words.filter(({ row }) => row >= 0.0005).sort((one, other) => other.row - one.row);
  if (!ranked.length) return void add(root, "p", "This review shares no word that counts with the item's.");
  add(root, "p", "What each word adds to the logit of the picked review, by text match and by similar item.");
  const list = add(root, "div.shared");
  for (const heading of ["Shared word", "", "This cell", "Its row"]) add(list, "span.quiet", heading);
  for (const word of ranked.slice(0, MOST_WORDS)) {
    add(list, "bdi", word.name);
    const bar = add(list, "span.track");
    bar.style.width = `${(100 * word.row) / Math.max(2 * FULL_MATCH, ranked[0].row)}%`;
    add(bar, "i").style.width = `${(100 * word.cell) / word.row}%`;
    for (const value of [word.cell, word.row]) add(list, "span", plain(value, 3));
  }
}

/** @type {(root: HTMLElement, scene: Scene, state: State) => void} */
export function drawWordMap(root, scene, state) {
  const cell = scene.run.cells[state.pointer];
  const found = match(scene, state.pointer, cell);
  if (!found.affinity) drawShared(root, scene, cell);
  else if (cell.every((place) => place >= 0)) drawAffinities(root, scene, found);
  else add(root, "p", "There are no two reviews to match.");
}
