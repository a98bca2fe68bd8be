// What the map's rows and columns are: each review's name and stars, and a title for each axis.

import { counted, isolated, shape, within } from "./dom.js";
import { fitted, withoutYears, wrapped } from "./labels.js";

/** @import { Scene, State } from "./types.js" */
/** @import { Frame } from "./map.js" */
/** @typedef {(text: string, size: number) => number} Measure */

export const PALE = 0.7; // the opacity of a review that no pointer may pick; any less is hard to read

export const FONT = 12;
export const STARS = 30; // the room for a row's stars
const LINE = 13;

/**
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 * @param {string[]} names
 * @param {Measure} measure
 */
export function drawRowLabels(svg, scene, state, frame, names, measure) {
  const height = frame.sizes[0];
  const room = frame.left - STARS - 4;
  const most = within(Math.floor(height / LINE), 1, 4);
  const pick = scene.run.cells[state.pointer][0];
  for (const [place, review] of scene.reviews[0].entries()) {
    // Where rows are too thin to read, only the picked one is named.
    if (height < 9 && place !== pick) continue;
    const roomy = wrapped(names[place], (line) => measure(line, FONT) <= room).length <= most;
    const size = roomy ? FONT : FONT - 1.5;
    /** @param {string} line */
    const fits = (line) => measure(line, size) <= room;
    const lines = fitted(names[place], most, fits);
    const quoted = `“${review.gist}”`;
    const gist = review.gist ? wrapped(quoted, fits) : [];
    const under = lines.length + gist.length <= most && gist.every(fits) ? gist.map(isolated) : [];
    if (review.gist && !under.length && fits(`${quoted} ${lines[0]}`)) lines[0] = `${isolated(quoted)} ${lines[0]}`;

    const middle = frame.start(0, place) + height / 2 + 4;
    const first = middle - (LINE * (lines.length + under.length - 1)) / 2;
    const look = place === pick ? { fill: scene.colours.sides[0], "font-weight": 600 } : {};
    const label = shape(svg, "g", {
      class: `label side-0${place === pick ? " ink-0" : ""}`,
      "data-path": `0-${place}`,
      "text-anchor": "end",
      opacity: review.closed ? PALE : 1,
      .../** @type {Record<string, string | number>} */ (look),
    });
    for (const [line, text] of [...lines, ...under].entries()) {
      const style = line < lines.length ? "normal" : "italic";
      shape(label, "text", { x: room + 2, y: first + LINE * line, "font-size": size, "font-style": style }, text);
    }
    const stars = { x: frame.left - 4, y: middle, "font-size": 11, class: "stars", "data-path": `0-${place}-stars` };
    shape(label, "text", stars, `${review.stars}★`);
  }
}

/**
 * Each column is headed by a small sheet with that review's stars.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 */
export function drawColumnLabels(svg, scene, state, frame) {
  const pick = scene.run.cells[state.pointer][1];
  const width = Math.min(frame.sizes[1] - 1.5, 30);
  const y = frame.top - 27;
  for (const [place, review] of scene.reviews[1].entries()) {
    const middle = frame.start(1, place) + frame.sizes[1] / 2;
    const label = shape(svg, "g", {
      class: "label side-1",
      "data-path": `1-${place}`,
      opacity: review.closed ? PALE : 1,
    });
    const paint = scene.colours.sides[1];
    const sheet = { x: middle - width / 2, y, width, height: 23, rx: 2.5 };
    shape(label, "rect", { ...sheet, fill: paint, "fill-opacity": place === pick ? 0.45 : 0.14 });
    const line = `h${0.6 * width}`;
    const writing = `M${middle - 0.3 * width},${y + 15.5}${line}m${-0.6 * width},3.5${line}`;
    shape(label, "path", { d: writing, stroke: paint, "stroke-opacity": 0.7 });
    if (width < 6) continue;
    const stars = { x: middle, y: y + 11, "font-size": within(0.85 * width, 7, 10.5), "text-anchor": "middle" };
    const text = width > 24 ? `${review.stars}★` : review.stars;
    shape(label, "text", { ...stars, class: "stars", "data-path": `1-${place}-stars` }, text);
  }
}

/** Such as "latest 20 of 143 reviews". @type {(scene: Scene, side: number) => string} */
export function readOf(scene, side) {
  const [read, all] = [scene.reviews[side].length, scene.counts[side]];
  const dated = scene.reviews[side].some(({ date }) => date);
  return read < all ? `${dated ? "Latest " : ""}${read} of ${counted(all, "review")}` : counted(read, "review");
}

/**
 * @param {Element} svg
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {number} width
 * @param {Measure} measure
 */
export function drawAxisTitles(svg, scene, frame, width, measure) {
  /** The first of these that fits. @type {(texts: string[], room: number) => string} */
  const longestFitting = (texts, room) => texts.find((text) => measure(text, FONT) <= room) ?? texts[texts.length - 1];
  const [ours, theirs] = [0, 1].map((side) => readOf(scene, side));
  const [user, item] = withoutYears(scene.names).map(isolated);
  const rows = longestFitting(
    [`${ours} by ${user} ↓`, `${ours} by this user ↓`, `${ours} ↓`, "This user's reviews ↓", "Theirs ↓"],
    frame.left - 6,
  );
  const columns = longestFitting(
    [`${theirs} of ${item}, with their stars →`, `${theirs} of ${item} →`, `${theirs} of this item →`, "Its reviews →"],
    width - frame.left,
  );
  const [userPaint, itemPaint] = scene.colours.sides;
  const at = { x: frame.left - 6, y: frame.top - 8, "text-anchor": "end" };
  shape(svg, "text", { ...at, fill: userPaint, class: "ink-0", "font-weight": 600 }, rows);
  const overNumbers = { x: frame.right + frame.rooms[0] + 18, y: frame.top - 6, "text-anchor": "end", "font-size": 11 };
  shape(svg, "text", { ...overNumbers, fill: userPaint, class: "ink-0" }, "pointer");
  shape(svg, "text", { x: frame.left, y: 12, fill: itemPaint, class: "ink-1", "font-weight": 600 }, columns);
}
