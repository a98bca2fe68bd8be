// From reviews to a score, step by step: each a sentence, a formula and a picture. All follow the run on screen.

import { button, slider, switcher } from "./controls.js";
import { drawDiagram } from "./diagram.js";
import { add, clipped, descending, mark, plain, shape, softmax, sum, within } from "./dom.js";
import { drawGrid } from "./grid.js";
import { drawLedger } from "./ledger.js";
import { logitsOf, noiseOf, openTo } from "./logits.js";
import { drawMap } from "./map.js";
import { drawMapKey } from "./map_key.js";
import { drawPickedReviews } from "./reading.js";
import { pointerLabels } from "./stages.js";

/** @import { Go, LessonStep, Scene, State } from "./types.js" */
/** @typedef {(root: HTMLElement, scene: Scene, state: State, width: number, step: LessonStep) => void} Picture */

export const TWO_COLUMNS = 820; // px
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
 * The user's reviews that the pointer may take: its pick, and then the others by their scores on this draw.
 * @param {Scene} scene
 * @param {State} state
 */
function rivalsOf(scene, state) {
  const logits = logitsOf(scene, state.pointer, 0);
  const noise = noiseOf(scene, state, 0);
  const scores = logits.map((logit, review) => logit + noise[review]);
  const open = openTo(scene, state, 0);
  const pick = scene.run.picks[0][state.pointer];
  const order = pick < 0 ? [] : [pick, ...descending(scores).filter((review) => open[review] && review !== pick)];
  const labels = order.slice(0, RIVALS).map((review) => {
    const { name, stars } = scene.reviews[0][review];
    return `${review === pick ? "▶ " : ""}${name} ${stars}★`;
  });
  if (order.length > RIVALS) labels.push(`The other ${order.length - RIVALS}`);
  /** @param {number[]} values */
  const lumped = (values) => [...values.slice(0, RIVALS), sum(values.slice(RIVALS))];
  return {
    labels,
    lumped,
    logits: order.map((review) => logits[review]),
    scores: order.map((review) => scores[review]),
  };
}

/** How often each review would win over many other draws. None of them changes the run. @type {Picture} */
function drawChances(root, scene, state) {
  const { labels, lumped, logits } = rivalsOf(scene, state);
  const counts = logits.map(() => 0);
  const chart = document.createElement("div");
  button(add(root, "div.controls"), "Try 500 other draws at T = 1", () => {
    for (let turn = 0; turn < 500; turn++) {
      counts[descending(logits.map((logit) => logit - Math.log(-Math.log(Math.random()))))[0]]++;
    }
    const total = sum(counts);
    chart.replaceChildren();
    drawBars(chart, labels, lumped(counts.map((count) => count / total)), 1, percent, lumped(softmax(logits)));
    add(chart, "div.quiet", `Wins in ${total} draws. The upright marks are the softmax.`);
  });
  root.append(chart);
  chart.className = "chances";
}

/** @type {Record<string, Picture>} */
const PICTURES = {
  vectors(root, scene, _state, width, { rows }) {
    const left = within(0.28 * width, 110, 150);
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
    drawMapKey(add(root, "div.key"), scene, state);
    drawMap(root, scene, state, { width: Math.min(width, 640), height: 460 });
  },
  draws(root, scene, state, width, step) {
    const { labels, scores } = rivalsOf(scene, state);
    if (!scores.length) return;
    const shown = scores.slice(0, RIVALS);
    const floor = Math.min(...shown) - 0.5;
    const lengths = shown.map((score) => score - floor);
    drawBars(root, labels.slice(0, RIVALS), lengths, Math.max(...lengths), (length) => plain(length + floor));
    const { temperature } = scene.run;
    const noise = temperature ? `with this draw's noise times ${temperature}` : "which at T = 0 get no noise";
    const pick = scene.forced[state.pointer] ? "The pick (▶) is forced." : "The highest (▶) is the pick.";
    add(root, "div.quiet", `The logits of the user's reviews, ${noise}. ${pick}`);
    drawChances(root, scene, state, width, step);
  },
  tau(root, scene, state) {
    const { labels, lumped, scores } = rivalsOf(scene, state);
    const heat = scene.run.temperature || 1;
    const label = add(root, "label.heat");
    const chart = add(root, "div");
    const reading = add(label, "b");
    /** @param {number} stop */
    function draw(stop) {
      reading.textContent = `tau = ${TAUS[stop]}`;
      chart.replaceChildren();
      drawBars(chart, labels, lumped(softmax(scores.map((score) => score / heat / TAUS[stop]))), 1, percent);
    }
    slider(label, "Relaxation tau", TAUS.length, 3, draw);
    add(root, "div.quiet", "Soft weights from the scores of the step before. The pick (▶) is the same at every tau.");
    draw(3);
  },
  words(root, scene, state, width) {
    drawPickedReviews(root, scene, state, width);
  },
  sum(root, scene, state, width, step) {
    if (step.rows.length) PICTURES.vectors(root, scene, state, width, step);
    drawLedger(add(root, "div.sum"), scene, [-1, -1]);
  },
};

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {number} width
 * @param {Go} go
 */
export function drawLesson(root, scene, state, width, go) {
  const steps = scene.steps?.[state.pointer] ?? [];
  const wide = width >= TWO_COLUMNS;
  root.replaceChildren();
  const bar = add(root, "div.controls");
  add(bar, "span", "Every step below follows");
  switcher(bar, "Lesson's pointer", pointerLabels(scene), state.pointer, (pointer) =>
    go({ pointer: `${pointer + 1}` }),
  );
  drawDiagram(root, scene, state, steps, (place) => sections[place].scrollIntoView({ block: "center" }));
  const sections = steps.map((step, place) => {
    const section = add(root, wide ? "section.lesson.wide" : "section.lesson");
    const picture = add(section, "div");
    const words = add(section, "div");
    add(words, "h2", `${place + 1}. ${step.name}`);
    add(words, "p", step.sentence);
    add(words, "code", step.formula);
    PICTURES[step.picture]?.(picture, scene, state, wide ? 0.6 * width - 12 : width, step);
    return section;
  });
}
