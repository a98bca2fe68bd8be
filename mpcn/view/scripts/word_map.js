// Word by word: the affinity between two reviews' most attended words, or the words that they share.

import { FULL_MATCH, wordsOf } from "./cards.js";
import { add, clipped, descending, plain, shape, slanted, within } from "./dom.js";
import { drawGrid } from "./grid.js";

/** @import { Cell, Scene } from "./types.js" */
/** @import { Match } from "./matching.js" */

/** @typedef {{side: number, word: number}} Spot */

const WORD_ROWS = 10;
const WORD_SIZE = 12; // px
const WORD_MARGIN = [74, 50]; // left and top

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {string[][]} words
 * @param {Match} found
 * @param {Spot | null} lit
 * @param {number} width
 */
function drawAffinities(root, scene, words, found, lit, width) {
  const affinity = found.affinity ?? [];
  const [left, top] = WORD_MARGIN;
  const room = [WORD_ROWS, Math.floor((width - left - 24) / WORD_SIZE)];
  const wanted = lit ? [[lit.word], found.partners(lit.side, lit.word)] : [[], []];
  const [rows, columns] = words.map((own, side) => {
    const ranked = new Set([
      ...wanted[side === lit?.side ? 0 : 1],
      ...descending(found.values[side]).filter((word) => /\P{P}/u.test(own[word])),
    ]);
    return [...ranked].slice(0, room[side]).sort((one, other) => one - other);
  });
  const most = Math.max(3, ...affinity.map((row) => Math.max(...row)));
  const svg = shape(root, "svg", { width, height: top + rows.length * WORD_SIZE, "font-size": 10.5, role: "img" });
  svg.ariaLabel = "The affinity between the two reviews' most attended words. The reviews above have the numbers.";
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
      const held = side === lit?.side && word === lit.word;
      const at = side ? slanted(along + 7, top - 3, -55) : { x: left - 4, y: along + 9, "text-anchor": "end" };
      const fill = held ? scene.colours.sides[side] : "currentColor";
      shape(svg, "text", { ...at, fill, "font-weight": held ? 700 : 400 }, clipped(words[side][word], side ? 10 : 12));
      const across = (side ? rows : columns).length * WORD_SIZE;
      const band = side
        ? { x: along - 1, y: top - 1, width: WORD_SIZE + 1, height: across }
        : { x: left - 1, y: along - 1, width: across, height: WORD_SIZE + 1 };
      if (held) shape(svg, "rect", { ...band, class: "line", fill: "none", stroke: fill, "stroke-width": 2 });
    }
  }
  const counts = `${rows.length} of ${words[0].length} and ${columns.length} of ${words[1].length}`;
  add(root, "div.quiet.small", `Word affinity, 0 to ${plain(most, 1)}, of the most attended words (${counts}).`);
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {Cell} cell
 * @param {Spot | null} lit
 */
function drawShared(root, scene, cell, lit) {
  const theirs = scene.reviews[1][cell[1]]?.weights;
  const words = Object.entries(scene.reviews[0][cell[0]].weights).map(([key, weight]) => {
    const [name, whole] = scene.words.whole[Number(key)];
    return { id: Number(key), name, row: weight * whole, cell: weight * (theirs ? (theirs[Number(key)] ?? 0) : whole) };
  });
  const held = lit && scene.reviews[lit.side][cell[lit.side]].tokens[lit.word][0];
  const ranked = words.filter(({ row }) => row >= 0.0005).sort((one, other) => other.row - one.row);
  const shown = ranked.filter(({ id }, place) => place < WORD_ROWS - 2 || id === held);
  const list = add(root, "div.shared");
  for (const heading of ["Shared word", "", "This cell", "Its row"]) add(list, "span.quiet", heading);
  for (const word of shown) {
    add(list, word.id === held ? "bdi.line" : "bdi", word.name);
    const bar = add(list, "span.track");
    bar.style.width = `${(100 * word.row) / Math.max(2 * FULL_MATCH, ranked[0].row)}%`;
    add(bar, "i").style.width = `${(100 * word.cell) / word.row}%`;
    for (const value of [word.cell, word.row]) add(list, "span", plain(value, 3));
  }
  if (!shown.length) root.replaceChildren("This review shares no word that counts with the item's.");
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {Cell} cell
 * @param {Match} found
 * @param {Spot | null} lit
 * @param {number} width
 */
export function drawWordMap(root, scene, cell, found, lit, width) {
  root.replaceChildren();
  const words = cell.map((place, side) => (place < 0 ? [] : wordsOf(scene.reviews[side][place])));
  if (found.affinity && cell.every((place) => place >= 0)) drawAffinities(root, scene, words, found, lit, width);
  else if (!found.affinity && cell[0] >= 0) drawShared(root, scene, cell, lit);
}
