// From reviews to a score, step by step: each a sentence, a formula and a picture of this pair's own values.

import { add, clipped, descending, mark, plain, shape, slider, softmax, sum, within } from "./dom.js";
import { TWO_COLUMNS } from "./explorer.js";
import { drawGrid } from "./grid.js";
import { drawMap, drawMapKey, logitsOf, openTo } from "./map.js";
import { drawReading } from "./reading.js";
import { drawWaterfall } from "./waterfall.js";

/** @import { Scene, State } from "./types.js" */

/**
 * @typedef {object} LessonStep
 * @property {string} name
 * @property {string} sentence
 * @property {string} formula
 * @property {string} picture  A key of PICTURES.
 * @property {[string, number[]][]} rows  For "vectors" and "bars".
 *
 * @typedef {(root: HTMLElement, scene: Scene, state: State, width: number, step: LessonStep) => void} Picture
 */

const TAUS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 20];
const RIVALS = 8; // reviews with a bar of their own

/**
 * @param {HTMLElement} root
 * @param {string[]} labels
 * @param {number[]} values
 * @param {number} full
 * @param {(value: number) => string} written
 * @param {number[]} marks
 */
function drawBars(root, labels, values, full, written, marks = []) {
  const list = add(root, "div.bars");
  for (const [place, label] of labels.entries()) {
    add(list, "bdi", label);
    const track = add(list, "span.track");
    add(track, "i").style.width = `${100 * within(values[place] / full)}%`;
    if (marks.length) add(track, "u").style.left = `${(100 * marks[place]) / full}%`;
    add(list, "span.number", written(values[place]));
  }
}

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(0)}%`;

/**
 * The user's reviews that the pointer may take, best first, and a way to lump all but the first few.
 * @param {Scene} scene
 * @param {State} state
 * @param {number[]} noise  Added to the logits, so that the winner has a bar of its own.
 */
function rivalsOf(scene, state, noise = []) {
  const all = logitsOf(scene, state.pointer, 0).map((logit, review) => logit + (noise[review] ?? 0));
  const open = openTo(scene, state, 0);
  const order = descending(all).filter((review) => open[review]);
  const labels = order.slice(0, RIVALS).map((review) => scene.reviews[0][review].label.replace("\n", " "));
  if (order.length > RIVALS) labels.push(`The other ${order.length - RIVALS}`);
  /** @param {number[]} values */
  const lumped = (values) => [...values.slice(0, RIVALS), sum(values.slice(RIVALS))];
  return { labels, lumped, logits: order.map((review) => all[review]) };
}

/** @type {Record<string, Picture>} */
const PICTURES = {
  vectors(root, scene, _state, width, { rows }) {
    const left = within(0.28 * width, 90, 150);
    const most = Math.max(1e-9, ...rows.flatMap(([, values]) => values.map(Math.abs)));
    const svg = shape(root, "svg", { width, height: 17 * rows.length, "font-size": 12, fill: "currentColor" });
    for (const [row, [label]] of rows.entries()) {
      const at = { x: left - 6, y: 17 * row + 12, "text-anchor": "end" };
      shape(svg, "text", at, clipped(label, Math.floor(left / 6.2)));
    }
    drawGrid(
      svg,
      rows.map(([, values]) => values.map((value) => Math.sign(value) * Math.sqrt(Math.abs(value) / most))),
      { left, top: 0, width: (width - left) / rows[0][1].length, height: 17 },
      [scene.colours.down, scene.colours.up],
      (row, place) => plain(rows[row][1][place], 3),
    );
    const ends = `${scene.colours.down}, transparent, ${scene.colours.up}`;
    mark(
      add(root, "div.key"),
      `linear-gradient(to right, ${ends})`,
      `${plain(-most)} to ${plain(most)}, on a square-root scale`,
      ".wide",
    );
  },
  bars(root, _scene, _state, _width, { rows }) {
    const [labels, values] = [rows.map(([label]) => label), rows.map(([, [value]]) => value)];
    drawBars(root, labels, values, Math.max(1e-9, ...values), plain);
  },
  map(root, scene, state, width) {
    if (scene.reviews.some((own) => !own.length)) return;
    drawMap(root, scene, state, Math.min(width, 560), true);
    drawMapKey(add(root, "div.key"), scene, state);
  },
  draws(root, scene, state) {
    const { labels, lumped, logits } = rivalsOf(scene, state);
    const counts = logits.map(() => 0);
    const [bar, chart, line] = [add(root, "div.controls"), add(root, "div"), add(root, "div.quiet.drawn")];
    let total = 0;
    /** @param {number} times */
    function draw(times) {
      let last = "";
      for (let turn = 0; turn < times; turn++, total++) {
        const noise = logits.map(() => -Math.log(-Math.log(Math.random())));
        const [won] = descending(logits.map((logit, place) => logit + noise[place]));
        counts[won]++;
        last = `The last winner had logit ${plain(logits[won])} and noise ${plain(noise[won])}.`;
      }
      chart.replaceChildren();
      drawBars(chart, labels, lumped(counts.map((count) => count / total)), 1, percent, lumped(softmax(logits)));
      const draws = total > 1 ? `${total} draws` : "1 draw";
      line.textContent = `Wins in ${draws} at T = 1; the upright marks are the softmax. ${last}`;
    }
    if (!logits.length) return;
    add(bar, "button", "Draw once").onclick = () => draw(1);
    add(bar, "button", "Draw 500 times").onclick = () => draw(500);
    draw(1);
  },
  tau(root, scene, state) {
    const { labels, lumped, logits: scores } = rivalsOf(scene, state, scene.gumbel[0][state.pointer]);
    const [label, chart] = [add(root, "label.heat"), add(root, "div")];
    const reading = add(label, "b");
    /** @param {number} stop */
    function draw(stop) {
      reading.textContent = `tau = ${TAUS[stop]}`;
      chart.replaceChildren();
      const marked = labels.map((text, place) => (place ? text : `▶ ${text}`));
      drawBars(chart, marked, lumped(softmax(scores.map((score) => score / TAUS[stop]))), 1, percent);
    }
    slider(label, "Relaxation tau", TAUS.length, 3, draw);
    add(root, "div.quiet", "Soft weights on one draw at T = 1. The pick (▶) is the same at every tau.");
    draw(3);
  },
  words(root, scene, state, width) {
    drawReading(add(root, "div.reading"), scene, state, scene.stops[state.stop].cells[state.pointer], width);
  },
  sum(root, scene, state, width, step) {
    if (step.rows.length) PICTURES.vectors(root, scene, state, width, step);
    drawWaterfall(root, scene.waterfall, scene.colours);
  },
};

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {number} width
 * @param {LessonStep[]} steps
 */
export function drawLesson(root, scene, state, width, steps) {
  const wide = width >= TWO_COLUMNS;
  add(root, "div.quiet", `These steps follow pointer ${state.pointer + 1}.`);
  for (const [place, step] of steps.entries()) {
    const section = add(root, wide ? "section.lesson.wide" : "section.lesson");
    const [picture, words] = [add(section, "div.picture"), add(section, "div")];
    add(words, "h2", `${place + 1}. ${step.name}`);
    add(words, "p", step.sentence);
    add(words, "code", step.formula);
    PICTURES[step.picture]?.(picture, scene, state, wide ? 0.6 * width - 12 : width, step);
  }
}
