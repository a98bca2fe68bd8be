// Review by review: the map, each pick as a band, and beside each review the bar that a pointer goes by.

import { descending, shape, sum, within } from "./dom.js";
import { drawGrid } from "./grid.js";
import { measurer, withoutYears } from "./labels.js";
import { headOf, logitsOf, noiseOf, openTo } from "./logits.js";
import { drawAxisTitles, drawColumnLabels, drawRowLabels, FONT, STARS } from "./map_labels.js";

/** @import { Cell, Scene, State } from "./types.js" */

/**
 * @typedef {object} Frame  Where the map's parts lie, in px. Each pair of numbers is by side.
 * @property {number} left
 * @property {number} top
 * @property {number} right
 * @property {number} foot
 * @property {number[]} sizes  A row's height, and a column's width.
 * @property {number[]} rooms  For the bars.
 * @property {number[][]} orders  The reviews, as they are drawn. -1 leaves a row or a column blank.
 * @property {(side: number, review: number) => number} start
 *
 * @typedef {object} Room
 * @property {number} width
 * @property {number} height
 * @property {{orders: number[][], names: string[]}} [shared]  With another model's map. The names are of the rows.
 */

const LEAST_LOGIT_SPAN = 3; // odds of 20 to 1, so that a near tie looks like one
const STUB = 0.15; // logits, so that the lowest review has a bar too
const BADGE = 22; // the room for a pointer's number
const LARGEST_CELL = 64;

/**
 * What the cells are coloured by: each one's strength from -1 to 1, and the values at which it is full.
 * @param {Scene} scene
 * @param {State} state
 */
export function colouring(scene, state) {
  if (!state.effect || !scene.effects) {
    const { cells, shades } = headOf(scene, state.pointer);
    const [low, high] = shades;
    return { ends: shades, cells: cells.map((row) => row.map((cell) => within((cell - low) / (high - low)))) };
  }
  const changes = scene.effects[state.pointer].map((row) => row.map((score) => score - scene.score));
  const limit = Math.max(5 * scene.noticeable, ...changes.map((row) => Math.max(...row.map(Math.abs))));
  return { ends: [-limit, limit], cells: changes.map((row) => row.map((change) => change / limit)) };
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Room} room
 * @param {number} longest  Of the rows' labels, in px.
 * @returns {Frame}
 */
function frameOf(scene, state, { width, height, shared }, longest) {
  /** @type {(own: unknown[], side: number) => number[]} */
  const orderOf = (own, side) =>
    state.byLogit && side < scene.gumbel.length ? descending(logitsOf(scene, state.pointer, side)) : [...own.keys()];
  const orders = shared?.orders ?? scene.reviews.map(orderOf);
  const [rows, columns] = orders.map((own) => own.length);
  const bothSides = scene.gumbel.length > 1;
  const rooms = [within(0.16 * width - 22, 34, 90), bothSides ? within(0.08 * height, 20, 40) : 0];
  const beside = rooms[0] + BADGE + 6;
  const spare = width - beside - STARS - Math.min(columns, 25) * (width > 480 ? 13 : 8.5);
  // Few rows are tall, so their labels can wrap and leave the room to the cells.
  const share = height / rows > 60 ? 0.27 : 0.42;
  const left = Math.max(60, Math.min(longest + 8, spare, share * width)) + STARS;
  const top = 46;
  const across = Math.min(LARGEST_CELL, (width - left - beside) / columns);
  const below = rooms[1] + BADGE + 10;
  const down = Math.min(LARGEST_CELL, (height - top - below) / rows);
  const sizes = [down, across];
  return {
    left,
    top,
    right: left + columns * across,
    foot: top + rows * down,
    sizes,
    rooms,
    orders,
    start: (side, review) => (side ? left : top) + orders[side].indexOf(review) * sizes[side],
  };
}

/**
 * A box in a row or in a column.
 * @param {number} side
 * @param {number[]} along
 * @param {number[]} between
 */
export function boxIn(side, along, between) {
  const [xs, ys] = side ? [between, along] : [along, between];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/**
 * Each review's terms end to end, and then its noise.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 * @param {number} side
 */
function drawMargin(svg, scene, state, frame, side) {
  const rating = scene.about.unit === "stars";
  // A rating's terms have no natural zero, so their bars count from the lowest.
  const terms = Object.values(headOf(scene, state.pointer).terms[side]).map((term, place) => {
    const lowest = rating ? Math.min(...term) : 0;
    return term.map((value) => value - lowest + (rating && !place ? STUB : 0));
  });
  const noise = noiseOf(scene, state, side);
  const lengths = noise.map((_, review) => sum(terms.map((term) => term[review])));
  const tips = lengths.map((length, review) => length + noise[review]);
  const low = Math.min(0, ...tips);
  const span = Math.max(Math.max(...lengths, ...tips) - low, rating ? LEAST_LOGIT_SPAN : 1);
  /** @param {number} value */
  const at = (value) => (side ? frame.foot : frame.right) + 4 + ((value - low) / span) * (frame.rooms[side] - 6);

  const open = openTo(scene, state, side);
  const pick = scene.run.picks[side][state.pointer];
  const half = Math.min(0.3 * frame.sizes[side], 7);
  for (const [review, length] of lengths.entries()) {
    const opacity = review === pick ? 1 : open[review] ? 0.5 : 0.22;
    const bar = shape(svg, "g", { class: `bar side-${side}`, opacity });
    const middle = frame.start(side, review) + frame.sizes[side] / 2;
    /** @type {(from: number, to: number, reach: number, fill: string) => void} */
    const piece = (from, to, reach, fill) => {
      shape(bar, "rect", { ...boxIn(side, [from, to], [middle - reach, middle + reach]), fill });
    };
    let edge = 0;
    for (const [place, term] of terms.entries()) {
      if (term[review]) piece(at(edge), at(edge + term[review]), half, scene.colours.parts[place]);
      edge += term[review];
    }
    if (!noise[review]) continue;
    piece(at(length), at(tips[review]), 0.75, "currentColor");
    piece(at(tips[review]) - 1, at(tips[review]) + 1, half, "currentColor");
  }
}

/**
 * The shown pointer's band, and every pointer's number at the end of its bar.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 * @param {number} side
 */
function drawPicks(svg, scene, state, frame, side) {
  const picks = scene.run.picks[side];
  const paint = scene.colours.sides[side];
  const size = frame.sizes[side];
  const end = (side ? frame.foot : frame.right) + frame.rooms[side];
  for (const review of new Set(picks.filter((pick) => pick >= 0))) {
    const at = frame.start(side, review);
    const shown = review === picks[state.pointer];
    if (shown) {
      const box = boxIn(side, [(side ? frame.top : frame.left) - 1, end + 1], [at, at + size]);
      const stroke = { fill: "none", stroke: paint, "stroke-width": 2, rx: 4 };
      shape(svg, "rect", { ...box, ...stroke, class: `band side-${side}`, "data-move": `band-${side}` });
    }
    const numbers = picks.flatMap((pick, pointer) =>
      pick === review ? `${pointer + 1}${scene.forced[pointer] ? "*" : ""}` : [],
    );
    const place = side ? { x: at + size / 2, y: end + 15 } : { x: end + 5, y: at + size / 2 + 4 };
    const look = { fill: paint, "font-weight": shown ? 700 : 400, "text-anchor": side ? "middle" : "start" };
    const about = { class: `pick ink-${side}`, "data-side": side, "data-review": review };
    shape(svg, "text", { ...place, ...look, ...about }, numbers.join(","));
  }
}

/**
 * The cell that gave each pick its logit or, where only rows are picked, the one whose review is shown.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 */
function drawDots(svg, scene, state, frame) {
  const { cells, maxima } = headOf(scene, state.pointer);
  const [row, column] = scene.run.cells[state.pointer];
  if (row < 0 || column < 0) return;
  const bests = [
    [row, descending(cells[row])[0]],
    [descending(cells.map((own) => own[column]))[0], column],
  ];
  const dots = scene.gumbel.length < 2 ? [[row, column]] : maxima ? bests : [];
  for (const cell of dots) {
    const [cy, cx] = cell.map((review, side) => frame.start(side, review) + frame.sizes[side] / 2);
    shape(svg, "circle", {
      cx,
      cy,
      r: within(0.14 * Math.min(...frame.sizes), 1.5, 3.5),
      fill: "white",
      stroke: "#333",
    });
  }
}

/**
 * @param {Element} parent
 * @param {Scene} scene
 * @param {State} state
 * @param {Room} room
 */
export function drawMap(parent, scene, state, room) {
  const { colours } = scene;
  const measure = measurer(parent);
  const names = withoutYears(scene.reviews[0].map(({ name }) => name));
  const wanted = scene.reviews[0].map(({ gist }, place) =>
    measure(gist ? `“${gist}” ${names[place]}` : names[place], FONT),
  );
  const longest = Math.max(110, ...(room.shared?.names.map((name) => measure(name, FONT)) ?? wanted));
  const frame = frameOf(scene, state, room, longest);
  const { left, top, right, foot, sizes, orders } = frame;
  const size = { width: room.width, height: foot + frame.rooms[1] + BADGE + 10 };
  const svg = shape(parent, "svg", { class: "map", ...size, "font-size": FONT, fill: "currentColor" });

  const { cells } = colouring(scene, state);
  const ordered = orders[0].map((row) => orders[1].map((column) => cells[row]?.[column] ?? null));
  const paints = state.effect ? [colours.down, colours.up] : ["", colours.accent];
  drawGrid(svg, ordered, { left, top, width: sizes[1], height: sizes[0] }, paints);
  drawAxisTitles(svg, scene, frame, room.width, measure);
  drawRowLabels(svg, scene, state, frame, names, measure);
  drawColumnLabels(svg, scene, state, frame);
  for (const side of scene.gumbel.keys()) {
    drawMargin(svg, scene, state, frame, side);
    drawPicks(svg, scene, state, frame, side);
  }
  drawDots(svg, scene, state, frame);
  const cursor = shape(svg, "rect", {
    class: "cursor",
    fill: "none",
    stroke: "currentColor",
    "stroke-width": 1.5,
    rx: 3,
  });

  /** A row and a column, counted as they are drawn. -1 stands for all. @param {number[] | null} lines */
  function outlineLines(lines) {
    const whole = [
      [top, foot],
      [left, right],
    ];
    const [down, along] = (lines ?? [-1, -1]).map((line, side) =>
      line < 0 ? whole[side] : [line, line + 1].map((edge) => whole[side][0] + edge * sizes[side]),
    );
    const box = lines ? boxIn(0, along, down) : { width: 0, height: 0 };
    for (const [name, value] of Object.entries(box)) cursor.setAttribute(name, String(value));
  }

  return {
    svg,
    frame,
    /**
     * The cell at a point of the screen. On a label or a bar it has -1 for the other side.
     * @type {(x: number, y: number) => Cell | null}
     */
    cellAt(x, y) {
      const box = svg.getBoundingClientRect();
      const [row, column] = [y - box.top - top, x - box.left - left].map(
        (at, side) => orders[side][Math.floor(at / sizes[side])] ?? -1,
      );
      return row >= 0 || column >= 0 ? [row, column] : null;
    },
    /** @type {(cell: Cell, steps: number[]) => Cell} */
    beside: (cell, steps) =>
      /** @type {Cell} */ (
        orders
          .map((all) => all.filter((place) => place >= 0))
          .map((order, side) => order[within(order.indexOf(cell[side]) + steps[side], 0, order.length - 1)])
      ),
    outlineLines,
    /** A cell, or with -1 on one side a whole row or column. @param {Cell | null} cell */
    outline: (cell) => outlineLines(cell?.map((place, side) => (place < 0 ? -1 : orders[side].indexOf(place))) ?? null),
  };
}
