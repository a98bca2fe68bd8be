// The third stage: the score, and the few rows that add up to it.

import { wayOf } from "./cards.js";
import { add, descending, plain } from "./dom.js";
import { withoutYear } from "./labels.js";

/** @import { Cell, Scene, Source } from "./types.js" */

const CLEAR_LEAD = 1.25; // times the next row, for one to be marked as the main cause

/** The name that joins the parts of one path through the picture. @param {Source} source */
export const pathOf = ({ side, place, via }) => `${side < 0 ? "*" : side}-${place < 0 ? "*" : place}-${via}`;

/** The first pointer that took this review, or -1. @type {(scene: Scene, source: Source) => number} */
export const pointerOf = (scene, { side, place }) =>
  place < 0 ? -1 : scene.run.cells.findIndex((cell) => cell[side] === place);

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {Cell} shown  The reviews in the second stage.
 * @returns {HTMLElement[]}  One for each row of the ledger.
 */
export function drawLedger(root, scene, shown) {
  const { ledger, about, answer } = scene;
  const { levels } = ledger;
  const [low, high] = ledger.axis;
  const written = scene.run.score;

  const result = add(root, "div.result");
  const figure = add(result, "div");
  add(figure, "span.score", written);
  add(figure, "span.quiet", about.unit === "stars" ? `★ of ${scene.scale[1]}` : `${about.unit} (0 is average)`);
  const asides = add(result, "div.asides");
  for (const [place, aside] of answer.asides.entries()) {
    if (place) asides.append(" · ");
    add(asides, "span", aside);
  }

  const list = add(root, "ol.ledger");
  /** @type {(name: string, value: string, from: number, to: number, kind: string) => HTMLElement} */
  function drawRow(name, value, from, to, kind) {
    const row = add(list, `li.${kind}`);
    add(add(row, "span.name"), "bdi", withoutYear(name));
    add(row, "b.value", value);
    const bar = add(add(row, "span.axis"), "i");
    bar.style.left = `${(100 * (Math.min(from, to) - low)) / (high - low)}%`;
    bar.style.width = `${(100 * Math.abs(to - from)) / (high - low)}%`;
    bar.dataset.move = `bar-${name}`;
    return row;
  }

  if (ledger.start) drawRow("Average rating", ledger.start, levels[0], levels[0], "level");
  const moves = ledger.rows.map((_, place) => levels[place + 1] - levels[place]);
  const sizes = moves.map(Math.abs);
  const [first, second] = descending(sizes);
  const largest = sizes[first] > CLEAR_LEAD * (sizes[second] ?? 0) ? first : -1;
  const rows = ledger.rows.map(({ name, value, sources }, place) => {
    const row = drawRow(name, value, levels[place], levels[place + 1], moves[place] > 0 ? "up" : "down");
    const slight = wayOf(scene, moves[place]) === "flat";
    row.classList.toggle("slight", slight);
    row.classList.toggle("largest", place === largest && !slight);
    row.dataset.path = sources.map(pathOf).join(" ");
    row.tabIndex = 0;
    // No line can reach a review that another pointer read, so the row says where it is.
    const [source] = sources;
    if (sources.length === 1 && source.place >= 0 && shown[source.side] !== source.place) {
      add(/** @type {Element} */ (row.firstChild), "span.whose", ` pointer ${pointerOf(scene, source) + 1}`);
    }
    return row;
  });
  const last = levels[levels.length - 1];
  drawRow(about.title, written, last, last, "level.total");

  const ends = add(root, "div.ends.quiet");
  ends.ariaHidden = "true";
  for (const end of [low, high]) add(ends, "span", plain(end, 1));
  return rows;
}

/** Set the rows closer if they overflow, and say whether they did. @param {HTMLElement} root */
export function tighten(root) {
  const list = /** @type {Element} */ (root.querySelector(".ledger"));
  return root.classList.toggle("crowded", list.scrollHeight > list.clientHeight + 1);
}
