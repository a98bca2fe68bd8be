// The lines that join the three stages. One into the sum starts at its cause, and is as thick as its effect.

import { wayOf } from "./cards.js";
import { shape, within } from "./dom.js";
import { pathOf } from "./ledger.js";

/** @import { Cell, Scene } from "./types.js" */

// Fixed, so that a trifle is a hair in every pair. A move across the whole scale would be this thick.
const WHOLE_SCALE = 70;
const THINNEST = 0.7;

/** An S from left to right. @type {(from: number[], to: number[]) => string} */
export function curve([x, y], [endX, endY]) {
  const middle = (x + endX) / 2;
  return `C${middle},${y} ${middle},${endY} ${endX},${endY}`;
}

/**
 * A way to measure elements from the corner of this one.
 * @param {Element} origin
 * @returns {(element: Element) => {left: number, right: number, top: number, bottom: number, x: number, y: number}}
 */
export function boxesFrom(origin) {
  const corner = origin.getBoundingClientRect();
  return (element) => {
    const box = element.getBoundingClientRect();
    const [left, top] = [box.left - corner.left, box.top - corner.top];
    const [right, bottom] = [left + box.width, top + box.height];
    return { left, right, top, bottom, x: (left + right) / 2, y: (top + bottom) / 2 };
  };
}

/**
 * @param {Element} svg  It covers the stages.
 * @param {HTMLElement} stages
 * @param {Scene} scene
 * @param {Cell} cell  The reviews that are shown.
 * @param {HTMLElement[]} rows  Of the ledger.
 */
export function drawWires(svg, stages, scene, cell, rows) {
  const boxOf = boxesFrom(stages);
  const cards = [...stages.querySelectorAll(".card")].map(boxOf);
  /** Every box is measured before anything is drawn, or each line would lay the page out again. @type {Record<string, string | number>[]} */
  const wires = [];

  for (const [side, place] of cell.entries()) {
    const number = stages.querySelector(`.pick[data-side="${side}"][data-review="${place}"]`);
    if (!number) continue;
    const mapEdge = boxOf(/** @type {Element} */ (number.closest(".frame"))).right;
    const from = boxOf(number);
    const lane = side ? from.bottom + 7 : from.y;
    const leaving = side ? `M${from.x},${from.bottom}q0,7 7,7` : `M${from.right + 3},${lane}`;
    const turn = Math.max(mapEdge - 4, from.right + 3);
    const d = `${leaving}H${turn}${curve([turn, lane], [cards[side].left, cards[side].y])}`;
    wires.push({ d, stroke: scene.colours.sides[side], "stroke-width": 2, "data-path": `${side}-${place}` });
  }

  const { up, down, neutral } = scene.colours;
  const span = scene.scale[1] - scene.scale[0];
  for (const [index, { sources, rest }] of scene.ledger.rows.entries()) {
    for (const source of rest ? [] : sources) {
      const { side, place, value } = source;
      if (place < 0 || cell[side] !== place || Math.abs(value) < 0.005) continue;
      const cause = stages.querySelector(`:is(.badge, .effect)[data-path="${pathOf(source)}"]`);
      if (!cause) continue;
      const [from, to] = [boxOf(cause), boxOf(rows[index])];
      const start = [from.right, from.y];
      const d = `M${start}${curve(start, [to.left, to.y])}`;
      const thickness = within((WHOLE_SCALE * Math.abs(value)) / span, THINNEST, WHOLE_SCALE);
      // A trifle has no colour, since the row that it joins may lean the other way.
      const stroke = { up, down }[wayOf(scene, value)] ?? neutral;
      wires.push({ d, stroke, "stroke-width": thickness, class: "effect", "data-path": pathOf(source) });
    }
  }

  svg.replaceChildren();
  for (const wire of wires) shape(svg, "path", wire);
}
