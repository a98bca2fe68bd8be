// One frame of one pair: the map, each review's chance of being the first pick, and the picks.

import { shape, within } from "./dom.js";
import { drawGrid } from "./grid.js";
import { fitted, measurer, withoutYears } from "./labels.js";
import { boxIn } from "./map.js";
import { FONT, STARS } from "./map_labels.js";

/** @import { Colours, Size } from "./types.js" */

/**
 * @typedef {{cells: number[][], shades: number[], chances: number[][], picks: number[][]}} Still
 *
 * @typedef {object} Clip
 * @property {string} key  The same in two models, for the same pair.
 * @property {string[]} names
 * @property {{name: string, stars: string, best: boolean}[][]} reviews  By side.
 * @property {Still[]} stills  By frame.
 */

const BAR = 46; // px, for a chance of 1
const TICK = 14; // the room for the mark of a right review
const NUMBERS = 26;
const TALLEST_ROW = 44;

/** @type {(parent: Element, clip: Clip, frame: number, colours: Colours, size: Size) => void} */
export function drawStill(parent, { reviews, stills }, frame, colours, { width, height }) {
  const { cells, shades, chances, picks } = stills[frame];
  const left = within(0.36 * width, 110, 230);
  const top = 34;
  const across = Math.min(TALLEST_ROW, (width - left - TICK - BAR - NUMBERS) / reviews[1].length);
  const down = Math.min(TALLEST_ROW, (height - top - TICK - BAR - 18) / reviews[0].length);
  const starts = [top, left];
  const sizes = [down, across];
  const ends = [left + across * reviews[1].length, top + down * reviews[0].length];
  const box = { width, height: ends[1] + TICK + BAR + 18 };
  const svg = shape(parent, "svg", { class: "map", ...box, "font-size": FONT, fill: "currentColor" });

  const strengths = cells.map((row) => row.map((cell) => within((cell - shades[0]) / (shades[1] - shades[0]))));
  drawGrid(svg, strengths, { left, top, width: across, height: down }, ["", colours.accent]);
  const titled = { "font-weight": 600 };
  shape(
    svg,
    "text",
    { x: left - 6, y: top - 8, "text-anchor": "end", class: "ink-0", ...titled },
    "The user's reviews ↓",
  );
  shape(svg, "text", { x: left, y: 12, class: "ink-1", ...titled }, "The item's, with their stars →");

  const measure = measurer(parent);
  const names = withoutYears(reviews[0].map(({ name }) => name));
  for (const [row, { stars }] of down < 9 ? [] : reviews[0].entries()) {
    const [name] = fitted(names[row], 1, (line) => measure(line, FONT - 1) <= left - STARS - 4);
    const label = shape(svg, "g", { class: "label side-0", "text-anchor": "end", "font-size": FONT - 1 });
    shape(label, "text", { x: left - STARS - 2, y: top + (row + 0.5) * down + 4 }, name);
    shape(label, "text", { x: left - 4, y: top + (row + 0.5) * down + 4 }, `${stars}★`);
  }
  for (const [column, { stars }] of across < 7 ? [] : reviews[1].entries()) {
    const look = { "text-anchor": "middle", "font-size": within(0.85 * across, 7, 10.5) };
    shape(svg, "text", { x: left + (column + 0.5) * across, y: top - 6, ...look }, stars);
  }

  for (const [side, own] of reviews.entries()) {
    const paint = colours.sides[side];
    /** A text beside a row, or under a column. @type {(along: number, place: number) => Record<string, string | number>} */
    const beside = (along, place) => {
      const middle = starts[side] + (place + 0.5) * sizes[side];
      return side
        ? { x: middle, y: along + 10, "text-anchor": "middle" }
        : { x: along + 2, y: middle + 4, "text-anchor": "start" };
    };
    for (const [place, { best }] of own.entries()) {
      const from = starts[side] + place * sizes[side];
      const along = [ends[side] + TICK, ends[side] + TICK + Math.max(0.75, BAR * chances[side][place])];
      const between = [from + 0.2 * sizes[side], from + 0.8 * sizes[side]];
      shape(svg, "rect", { ...boxIn(side, along, between), fill: paint, class: `bar side-${side}` });
      if (best)
        shape(svg, "text", { ...beside(ends[side], place), class: "best", "font-size": 11, "font-weight": 700 }, "✓");
      const numbers = picks[side].flatMap((pick, pointer) => (pick === place ? pointer + 1 : []));
      if (!numbers.length) continue;
      const about = { class: `pick ink-${side}`, "data-side": side, "data-review": place };
      shape(svg, "text", { ...beside(ends[side] + TICK + BAR + 3, place), ...about }, numbers.join(","));
    }
    const first = starts[side] + picks[side][0] * sizes[side];
    const band = boxIn(side, [starts[1 - side] - 1, ends[side] + TICK + BAR + 1], [first, first + sizes[side]]);
    shape(svg, "rect", { ...band, fill: "none", stroke: paint, "stroke-width": 2, rx: 3 });
  }
}
