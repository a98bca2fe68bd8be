// The score and each side's reviews against the temperature, which they share as one axis.

import { counted, plain, shape, sum, within } from "./dom.js";
import { fitted, measurer, withoutYears } from "./labels.js";
import { FONT, PALE, STARS } from "./map_labels.js";

/** @import { Size, TemperatureScene } from "./types.js" */

/**
 * @typedef {{top: number, height: number, named: boolean}} Row
 *
 * @typedef {object} Layout  In px.
 * @property {number} left
 * @property {number} right
 * @property {number} foot
 * @property {number[]} scoreBox  Its top and its foot.
 * @property {Map<number, Row>[]} rows  By side and review, from the top down.
 * @property {(place: number) => number} x
 * @property {(score: number) => number} y
 */

const FLAG = 26; // the room for the marked temperature, above the score
const TITLE = 24;
const AXIS = 38;
const CHANCES = 44; // the room for the numbers on the right
const [LEAST_NAMED, MOST_NAMED] = [16, 26]; // a named row's height
const THIN = 4; // the height of a row that has no name
const SCORE_SHARE = 0.24;
const CHANCE_SHADES = 20;
const BADGE_RADIUS = 8;

/**
 * The best reviews get a name each, as far as the room allows. The others are thin, but still have a row of their own.
 * @type {(order: number[], top: number, room: number) => Map<number, Row>}
 */
function rowsOf(order, top, room) {
  const allFit = order.length * LEAST_NAMED <= room;
  const fitting = Math.floor((room - order.length * THIN) / (LEAST_NAMED - THIN));
  const named = allFit
    ? order.length
    : Math.min(order.length - 2, Math.max(fitting, Math.floor(room / 2 / LEAST_NAMED)));
  const tall = allFit ? Math.min(MOST_NAMED, room / order.length) : LEAST_NAMED;
  const thin = (room - named * tall) / (order.length - named);
  /** @type {(rank: number) => Row} */
  const rowAt = (rank) =>
    rank < named
      ? { top: top + rank * tall, height: tall, named: true }
      : { top: top + named * tall + (rank - named) * thin, height: thin, named: false };
  return new Map(order.map((review, rank) => [review, rowAt(rank)]));
}

/** @type {(scene: TemperatureScene, size: Size) => Layout} */
function layoutOf({ edges, axis, orders }, { width, height }) {
  const left = within(0.24 * width, 112, 230);
  const right = width - CHANCES;
  const scoreBox = [FLAG + 4, FLAG + SCORE_SHARE * height];
  const wants = orders.map((order) => within(order.length, 1, 12));
  const room = height - scoreBox[1] - orders.length * TITLE - AXIS - 6;
  let foot = scoreBox[1] + 6;
  const rows = orders.map((order, side) => {
    const own = rowsOf(order, foot + TITLE, (room * wants[side]) / sum(wants));
    foot += TITLE + sum([...own.values()].map((row) => row.height));
    return own;
  });
  const [first, last] = [edges[0], edges[edges.length - 1]];
  return {
    left,
    right,
    foot,
    scoreBox,
    rows,
    x: (place) => left + ((place - first) / (last - first)) * (right - left),
    y: (score) => scoreBox[1] - 5 - ((score - axis[0]) / (axis[1] - axis[0])) * (scoreBox[1] - scoreBox[0] - 10),
  };
}

/**
 * A value holds across its temperature's column, since nothing was run in between.
 * @param {number[]} xs  The columns' edges.
 * @param {number[]} ys  One for each column.
 * @returns {string[]}  The level parts, and the jumps between them.
 */
function stepped(xs, ys) {
  const levels = ys.map((y, stop) => `M${xs[stop]},${y}H${xs[stop + 1]}`);
  const jumps = ys.slice(1).map((y, stop) => `M${xs[stop + 1]},${ys[stop]}V${y}`);
  return [levels.join(""), jumps.join("")];
}

/** Round numbers within an axis. @param {number[]} axis */
function roundTicks([low, high]) {
  const step = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100].find((size) => (high - low) / size <= 5) ?? (high - low) / 2;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, count) => (first + count) * step);
}

/** @type {(svg: Element, scene: TemperatureScene, layout: Layout) => void} */
function drawScores(svg, scene, { left, right, scoreBox, x, y }) {
  const { about, colours } = scene;
  const roomy = left > 170;
  const title = shape(svg, "text", { x: 0, y: scoreBox[0] + 10 });
  shape(
    title,
    "tspan",
    { "font-weight": 700, "font-size": 13 },
    roomy ? about.title : about.unit === "stars" ? "Rating" : "Score",
  );
  for (const line of ["Line: this draw", `Dots: ${scene.draws} draws`]) {
    shape(title, "tspan", { x: 0, dy: 16, class: "faint", "font-size": roomy ? FONT : 10.5 }, line);
  }
  for (const tick of roundTicks(scene.axis)) {
    shape(svg, "path", { d: `M${left},${y(tick)}H${right}`, stroke: "currentColor", opacity: 0.13 });
    const written = plain(tick, 1).replace(/\.0$/, "") + (about.unit === "stars" ? "★" : "");
    shape(svg, "text", { x: right + 6, y: y(tick) + 4, class: "faint" }, written);
  }
  const largest = within((right - left) / scene.places.length / 2.4, 2.5, 6.5);
  const dots = scene.dots.map(([stop, score, share]) => {
    const radius = Math.max(0.9, largest * Math.sqrt(share));
    const half = `a${radius},${radius} 0 1 0`;
    return `M${x(scene.places[stop]) - radius},${y(score)}${half} ${2 * radius},0${half} ${-2 * radius},0`;
  });
  shape(svg, "path", { class: "draws", d: dots.join(""), fill: colours.accent, opacity: 0.6 });
  const d = stepped(scene.edges.map(x), [...scene.scores].map(y)).join("");
  shape(svg, "path", { class: "scores", d, stroke: "currentColor", "stroke-width": 2, "stroke-linecap": "round" });
}

/** @type {(svg: Element, scene: TemperatureScene, layout: Layout, side: number) => void} */
function drawShades(svg, scene, { rows, x }, side) {
  const xs = scene.edges.map(x);
  /** @type {Map<number, string>} */
  const paths = new Map();
  for (const [review, { top, height, named }] of rows[side]) {
    const tall = height - (named ? 1.5 : Math.min(0.6, height / 5));
    for (const [stop, chance] of scene.chances[side][review].entries()) {
      const shade = Math.round(CHANCE_SHADES * chance);
      paths.set(shade, `${paths.get(shade) ?? ""}M${xs[stop]},${top}H${xs[stop + 1]}v${tall}H${xs[stop]}z`);
    }
  }
  const group = shape(svg, "g", { class: `chances side-${side}`, fill: scene.colours.sides[side] });
  for (const [shade, d] of paths) shape(group, "path", { d, "fill-opacity": 0.04 + (0.66 * shade) / CHANCE_SHADES });
}

/** @type {(svg: Element, scene: TemperatureScene, layout: Layout, side: number, top: number) => void} */
function drawNames(svg, scene, { left, right, rows }, side, top) {
  const measure = measurer(svg);
  const whose = side ? "The item's reviews" : "The user's reviews";
  shape(svg, "text", { x: 0, y: top - 7, class: `ink-${side}`, "font-weight": 700, "font-size": 13 }, whose);
  const shade = `Shade: its chance of being picked, over ${scene.draws} draws.`;
  const keys = [`${shade} Lines: each pointer's pick in this draw.`, shade, "Shade: chance of a pick"];
  const key = keys.find((text) => measure(text, FONT) < right - left - 10) ?? "";
  const said = rows[side].size ? (side && rows[0].size ? "" : key) : "There is none to pick.";
  shape(svg, "text", { x: Math.max(left, 124), y: top - 7, class: "faint" }, said);

  const names = withoutYears(scene.reviews[side].map(({ name }) => name));
  const thin = [...rows[side].values()].filter(({ named }) => !named);
  for (const [review, row] of rows[side]) {
    if (!row.named) continue;
    const [name] = fitted(names[review], 1, (line) => measure(line, FONT) <= left - STARS - 6);
    const opacity = scene.reviews[side][review].closed ? PALE : 1;
    const label = shape(svg, "g", { class: `label side-${side}`, "text-anchor": "end", opacity });
    const y = row.top + row.height / 2 + 3.5;
    shape(label, "text", { x: left - STARS - 2, y }, name);
    shape(label, "text", { x: left - 4, y, "font-size": 11 }, `${scene.reviews[side][review].stars}★`);
  }
  if (!thin.length) return;
  const middle = thin[0].top + (thin.length * thin[0].height) / 2 + 4;
  const others = `${counted(thin.length, "other")}${left > 170 ? ", a thin row each" : ""}`;
  shape(svg, "text", { x: left - 4, y: middle, class: "faint", "text-anchor": "end" }, others);
}

/** Each pointer has a lane of its own within a row. @type {(row: Row, pointer: number, pointers: number) => number} */
const laneOf = ({ top, height }, pointer, pointers) => top + (height - 1) * (0.2 + (0.6 * (pointer + 0.5)) / pointers);

/** The shown pointer's line is bold. @type {(svg: Element, scene: TemperatureScene, layout: Layout, side: number, shown: number) => void} */
function drawPickLines(svg, scene, { rows, x }, side, shown) {
  if (!rows[side].size) return;
  for (const pointer of scene.forced.keys()) {
    const picked = scene.runs.map(({ picks }) => rows[side].get(picks[side][pointer]));
    if (!picked.every((row) => row !== undefined)) continue;
    const ys = picked.map((row) => laneOf(row, pointer, scene.forced.length));
    const [levels, jumps] = stepped(scene.edges.map(x), ys);
    const bold = pointer === shown;
    const line = shape(svg, "g", { class: `pick-line side-${side}`, stroke: "currentColor", opacity: bold ? 1 : 0.6 });
    shape(line, "path", { d: levels, "stroke-width": bold ? 2.5 : 1.1 });
    shape(line, "path", { d: jumps, "stroke-width": bold ? 1.1 : 0.6, "stroke-dasharray": bold ? "none" : "2 2" });
  }
}

/** @type {(svg: Element, scene: TemperatureScene, layout: Layout) => void} */
function drawAxis(svg, scene, { left, right, foot, scoreBox, x, y: heightOf }) {
  const temperatures = scene.runs.map(({ temperature }) => temperature);
  /** @param {number} temperature */
  const at = (temperature) => x(scene.places[temperatures.indexOf(temperature)]);
  const crowds = (/** @type {number} */ tick) => scene.marked.some((one) => Math.abs(at(one) - at(tick)) < 26);
  for (const tick of [...scene.ticks.filter((tick) => !crowds(tick)), ...scene.marked]) {
    const isMarked = scene.marked.includes(tick);
    const look = { "text-anchor": "middle", class: isMarked ? "marked" : "faint" };
    shape(svg, "path", { d: `M${at(tick)},${foot}v5`, stroke: "currentColor", opacity: 0.5 });
    shape(svg, "text", { x: at(tick), y: foot + 17, ...look }, heatOf(tick));
    if (!isMarked) continue;
    const dashed = { stroke: scene.colours.accent, "stroke-dasharray": "3 3" };
    shape(svg, "path", { d: `M${at(tick)},${scoreBox[0]}V${foot}`, ...dashed });
    const stop = temperatures.indexOf(tick);
    const level = heightOf(scene.scores[stop]);
    const over = { x: at(tick), y: level + (level < scoreBox[0] + 22 ? 19 : -9), ...look, class: "marked haloed" };
    shape(svg, "text", over, scene.runs[stop].score);
  }
  // A log scale has no 0, so the axis is broken before its first column ends.
  shape(svg, "text", { x: x(scene.edges[1]), y: foot + 12, "text-anchor": "middle", class: "faint" }, "//");
  const y = foot + 33;
  const roomy = right - left > 480;
  const title = { x: (left + right) / 2, y, "text-anchor": "middle", "font-weight": 700 };
  shape(svg, "text", title, `Temperature T, on a log scale${roomy ? "" : " →"}`);
  if (!roomy) return;
  shape(svg, "text", { x: left, y, class: "faint" }, "← the best matches");
  shape(svg, "text", { x: right, y, class: "faint", "text-anchor": "end" }, "more at random →");
}

/** @param {number} temperature */
export const heatOf = (temperature) => (temperature >= 1e5 ? temperature.toExponential() : String(temperature));

/** @param {number} chance */
export const chanceOf = (chance) => (chance > 0 && chance < 0.01 ? "<1%" : `${Math.floor(100 * chance + 1e-9)}%`);

/**
 * One temperature: its score, each pointer's number on the row that it picks, and each named row's chance.
 * @type {(group: Element, scene: TemperatureScene, layout: Layout, stop: number, shown: number) => void}
 */
function drawCursor(group, scene, { right, foot, rows, x, y }, stop, shown) {
  const { accent } = scene.colours;
  const { temperature, picks } = scene.runs[stop];
  const at = x(scene.places[stop]);
  group.replaceChildren();
  shape(group, "path", { d: `M${at},${FLAG - 4}V${foot}`, stroke: accent, "stroke-width": 2 });
  shape(group, "circle", { cx: at, cy: y(scene.scores[stop]), r: 4.5, fill: "currentColor" });
  const flag = `◂ T = ${heatOf(temperature)} ▸`;
  const half = measurer(group)(flag, FONT) / 2 + 10;
  shape(group, "rect", { x: at - half, y: 2, width: 2 * half, height: 21, rx: 10.5, fill: "#5b4bc4" });
  shape(group, "text", { x: at, y: 16.5, fill: "white", "text-anchor": "middle", "font-weight": 600 }, flag);

  for (const [side, own] of rows.entries()) {
    const [first] = own.values();
    if (first && !side) {
      const over = { x: right + CHANCES - 6, y: first.top - 7, "text-anchor": "end", class: "marked" };
      shape(group, "text", over, `T = ${heatOf(temperature)}`);
    }
    for (const [review, row] of own) {
      if (!row.named) continue;
      const where = { x: right + CHANCES - 6, y: row.top + row.height / 2 + 3.5, "text-anchor": "end" };
      shape(group, "text", { ...where, class: "chance faint" }, chanceOf(scene.chances[side][review][stop]));
    }
    /** @type {number[]} */
    const placed = [];
    for (const [pointer, review] of picks[side].entries()) {
      const row = own.get(review);
      if (!row) continue;
      const cy = row.top + (row.height - 1) / 2;
      // A number that would cover another steps aside, towards the middle of the chart.
      const crowding = placed.filter((other) => Math.abs(other - cy) < 2 * BADGE_RADIUS - 2).length;
      const cx = at + crowding * (2 * BADGE_RADIUS + 1) * (stop < scene.runs.length / 2 ? 1 : -1);
      placed.push(cy);
      const badge = shape(group, "g", { class: pointer === shown ? "number shown" : "number" });
      shape(badge, "circle", { cx, cy, r: BADGE_RADIUS });
      const about = { class: "pick", "data-side": side, "data-review": review };
      shape(badge, "text", { x: cx, y: cy + 4, ...about }, `${pointer + 1}${scene.forced[pointer] ? "*" : ""}`);
    }
  }
}

/**
 * @param {Element} parent
 * @param {TemperatureScene} scene
 * @param {number} pointer  The one that is shown.
 * @param {Size} size
 */
export function drawTemperatureChart(parent, scene, pointer, size) {
  const layout = layoutOf(scene, size);
  const box = { width: size.width, height: layout.foot + AXIS };
  const svg = shape(parent, "svg", { class: "temperatures", ...box, "font-size": FONT, fill: "currentColor" });
  drawScores(svg, scene, layout);
  let top = layout.scoreBox[1] + 6;
  for (const [side, rows] of layout.rows.entries()) {
    top += TITLE;
    drawShades(svg, scene, layout, side);
    drawNames(svg, scene, layout, side, top);
    drawPickLines(svg, scene, layout, side, pointer);
    top += sum([...rows.values()].map((row) => row.height));
  }
  drawAxis(svg, scene, layout);
  const cursor = shape(svg, "g", { class: "cursor" });

  return {
    /** @param {number} stop */
    mark: (stop) => drawCursor(cursor, scene, layout, stop, pointer),
    /** The nearest stop to a point of the screen. @param {number} clientX */
    stopAt(clientX) {
      const across = clientX - svg.getBoundingClientRect().left;
      return scene.edges.slice(1, -1).filter((edge) => layout.x(edge) < across).length;
    },
    /** The side and the review at a point of the screen. @param {number} clientY */
    rowAt(clientY) {
      const down = clientY - svg.getBoundingClientRect().top;
      const found = layout.rows.flatMap((rows, side) =>
        [...rows].filter(([, { top, height }]) => top <= down && down < top + height).map(([review]) => [side, review]),
      );
      return found[0] ?? null;
    },
  };
}
