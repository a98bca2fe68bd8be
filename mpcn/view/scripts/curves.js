// What the first pointer does, against the steps of training. Several models share each chart.

import { add, inked, isolated, mark, plain, shape } from "./dom.js";
import { FONT } from "./map_labels.js";

/** @import { Colours, Size } from "./types.js" */

/**
 * @typedef {object} Frame  As in report/records.py.
 * @property {number} step
 * @property {number | null} epoch
 * @property {boolean} kept
 * @property {number | null} settled
 * @property {number | null} entropy
 * @property {number | null} relevance
 * @property {number | null} relevance_by_chance
 * @property {number | null} relevance_margin
 * @property {number | null} hits
 * @property {number | null} hits_by_chance
 *
 * @typedef {{name: string, frames: Frame[], errors: number[]}} Curves  The errors are by epoch.
 *
 * @typedef {object} Measure
 * @property {string} title
 * @property {(frame: Frame) => number | null} of
 * @property {(value: number) => string} written
 * @property {(frame: Frame) => number | null} [chance]
 * @property {(frame: Frame) => number} [margin]
 */

const KEPT_APART = 1.6; // doublings, between the last step and the kept model
const MARGINS = { left: 36, right: 50, top: 22, foot: 18 };

/** @param {number} share */
const asShare = (share) => (share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`);

/** @param {boolean} hasEnded @returns {Measure[]} */
const measuresOf = (hasEnded) => [
  { title: "How unsure it is: entropy, as a share of the most", of: ({ entropy }) => entropy, written: asShare },
  {
    title: "Picks on the planted topic",
    of: ({ hits }) => hits,
    chance: ({ hits_by_chance }) => hits_by_chance,
    written: asShare,
  },
  {
    title: "Relevance of its picks, over a random pick's",
    of: ({ relevance, relevance_by_chance: chance }) => (relevance !== null && chance ? relevance / chance : null),
    chance: () => 1,
    margin: ({ relevance_margin, relevance_by_chance }) => (relevance_margin ?? 0) / (relevance_by_chance ?? 1),
    written: (times) => `${plain(times)}×`,
  },
  {
    title: `Picks that are already the ${hasEnded ? "final" : "latest"} ones`,
    of: ({ settled }) => settled,
    written: asShare,
  },
];

/** The steps at which any of these models has a frame. The kept models come last, as Infinity. @param {Curves[]} models */
export function momentsOf(models) {
  const steps = models.flatMap(({ frames }) => frames.map(({ step, kept }) => (kept ? Infinity : step)));
  return [...new Set(steps)].sort((one, other) => one - other);
}

/** The place of a model's latest frame at this moment. @type {(frames: Frame[], moment: number) => number} */
export const frameAt = (frames, moment) => frames.findLastIndex(({ step, kept }) => (kept ? Infinity : step) <= moment);

/** The top of a chart's axis. It leaves a ratio room, so that noise looks like noise. @type {(measure: Measure, frames: Frame[]) => number[]} */
function rangeOf({ of, margin }, frames) {
  if (!margin) return [0, 1];
  const ends = frames.flatMap((frame) => [-1, 1].map((way) => (of(frame) ?? 1) + way * margin(frame)));
  return [Math.floor(4 * Math.min(0.9, ...ends)) / 4, Math.ceil(2 * Math.max(1.5, ...ends)) / 2];
}

/**
 * @param {Element} parent
 * @param {Measure} measure
 * @param {Curves[]} models
 * @param {Colours} colours
 * @param {Size} size
 * @returns {(moment: number) => void}
 */
function drawCurve(parent, measure, models, colours, { width, height }) {
  const svg = shape(parent, "svg", {
    class: "curve",
    width,
    height,
    "font-size": 11,
    fill: "currentColor",
    role: "img",
  });
  const moments = momentsOf(models);
  const lastStep = Math.max(2, ...moments.filter(Number.isFinite));
  /** Step 0 stands one doubling before step 1. @param {number} moment */
  const doublings = (moment) =>
    moment ? 1 + Math.log2(Math.min(moment, lastStep)) + (moment > lastStep ? KEPT_APART : 0) : 0;
  const [left, right, top, foot] = [MARGINS.left, width - MARGINS.right, MARGINS.top, height - MARGINS.foot];
  const span = doublings(Math.max(lastStep, ...moments));
  const x = (/** @type {number} */ moment) => left + (doublings(moment) / span) * (right - left);
  const all = models.flatMap(({ frames }) => frames.filter((frame) => measure.of(frame) !== null));
  const [low, high] = rangeOf(measure, all);
  const y = (/** @type {number} */ value) => foot - ((value - low) / (high - low)) * (foot - top);

  shape(svg, "text", { x: 0, y: 12, "font-size": FONT + 0.5, "font-weight": 700 }, measure.title);
  for (const end of [low, high]) {
    shape(svg, "path", { d: `M${left},${y(end)}H${right}`, stroke: "currentColor", opacity: 0.15 });
    shape(svg, "text", { x: left - 5, y: y(end) + 4, "text-anchor": "end", class: "faint" }, measure.written(end));
  }
  const ticks = [0, 1, 10, 100, 1000, 10_000, 100_000].filter((tick) => tick <= lastStep);
  for (const tick of moments.includes(Infinity) ? [...ticks, Infinity] : ticks) {
    if (tick > 0 && tick < Infinity && moments.includes(Infinity) && x(Infinity) - x(tick) < 28) continue;
    const label = tick === Infinity ? "kept" : tick ? tick.toLocaleString("en") : "step 0";
    shape(svg, "text", { x: x(tick), y: foot + 13, "text-anchor": tick ? "middle" : "end", class: "faint" }, label);
  }
  const chance = measure.chance?.(all[all.length - 1]) ?? null;
  if (chance !== null) {
    shape(svg, "path", {
      d: `M${left},${y(chance)}H${right}`,
      stroke: "currentColor",
      "stroke-dasharray": "4 3",
      opacity: 0.6,
    });
    if (y(chance) < foot - 10)
      shape(svg, "text", { x: left - 5, y: y(chance) + 4, "text-anchor": "end", class: "faint" }, "chance");
  }

  for (const [model, { frames }] of models.entries()) {
    const stroke = colours.models[model];
    const measured = frames.filter((frame) => measure.of(frame) !== null);
    const trained = measured.filter(({ kept }) => !kept);
    /** @type {(frame: Frame, way?: number) => string} */
    const at = (frame, way = 0) =>
      `${x(frame.kept ? Infinity : frame.step)},${y((measure.of(frame) ?? 0) + way * (measure.margin?.(frame) ?? 0))}`;
    if (!trained.length) continue;
    const band = [...trained.map((frame) => at(frame, 1)), ...trained.map((frame) => at(frame, -1)).reverse()];
    shape(svg, "polygon", { points: band.join(" "), fill: stroke, opacity: 0.14 });
    const dashes = model ? "5 2" : "none";
    const line = { points: trained.map((frame) => at(frame)).join(" "), "stroke-dasharray": dashes };
    shape(svg, "polyline", { ...line, fill: "none", stroke, "stroke-width": 2, "stroke-linejoin": "round" });
    // The kept model is no later step, so no line leads to it.
    for (const frame of measured.filter(({ kept }) => kept)) {
      shape(svg, "path", { d: `M${at(frame)}m0,-5l5,5l-5,5l-5,-5z`, fill: stroke });
    }
  }

  const cursor = shape(svg, "g", { class: "cursor" });
  return (moment) => {
    cursor.replaceChildren();
    shape(cursor, "path", { d: `M${x(moment)},${top}V${foot}`, stroke: "currentColor", opacity: 0.45 });
    const values = models.map(({ frames }) => (frames.length ? measure.of(frames[frameAt(frames, moment)]) : null));
    const heights = values.map((value) => y(value ?? low) + 4);
    // Two numbers that would cover each other move apart.
    const overlap = values.length > 1 ? Math.max(0, 13 - Math.abs(heights[0] - heights[1])) / 2 : 0;
    for (const [model, value] of values.entries()) {
      if (value === null) continue;
      const way = heights[model] < heights[1 - model] || (heights[model] === heights[1 - model] && !model) ? -1 : 1;
      const look = {
        class: "value",
        style: `fill: ${inked(colours.models[model])}`,
        "font-size": FONT,
        "font-weight": 700,
      };
      shape(cursor, "text", { x: right + 10, y: heights[model] + way * overlap, ...look }, measure.written(value));
    }
    const said = values.flatMap((value, model) =>
      value === null ? [] : `${models[model].name} ${measure.written(value)}`,
    );
    svg.ariaLabel = `${measure.title}: ${said.join(", ")}`;
  };
}

/**
 * A chart for each measure that these models have.
 * @param {Element} parent
 * @param {Curves[]} models
 * @param {Colours} colours
 * @param {(charts: number) => Size} sizeOf
 * @returns {(moment: number) => void}  Marks that moment, and gives its numbers.
 */
export function drawCurves(parent, models, colours, sizeOf) {
  const frames = models.flatMap((model) => model.frames);
  const measures = measuresOf(frames.some(({ kept }) => kept)).filter(({ of }) =>
    frames.some((frame) => of(frame) !== null),
  );
  const box = add(parent, "div.curves");
  const markers = measures.map((measure) => drawCurve(box, measure, models, colours, sizeOf(measures.length)));
  return (moment) => {
    for (const marker of markers) marker(moment);
  };
}

export const ABOUT_CURVES =
  "The curves follow the first pointer on up to 300 validation pairs, and the steps are on a log scale. Relevance " +
  "is how alike a picked review is to the one that the user went on to write; its band is a 95% interval.";

/** Of a model that is still training. @type {(root: HTMLElement, models: Curves[], colours: Colours, width: number) => void} */
export function drawGrowingCurves(root, models, colours, width) {
  const sizeOf = (/** @type {number} */ charts) => ({ width: width < 900 ? width : width / charts - 16, height: 190 });
  const [{ name, errors }] = models;
  mark(add(root, "p.told"), colours.models[0], `The pointers of ${isolated(name)}, as they learn`);
  drawCurves(root, models, colours, sizeOf)(Math.max(...momentsOf(models)));
  const byEpoch = errors.length
    ? ` Validation MSE by epoch: ${errors.map((error) => plain(error, 3)).join(", ")}.`
    : "";
  add(root, "p.quiet.small", ABOUT_CURVES + byEpoch);
}
