// The Temperature page: the chart, and beside it the run at the marked temperature.

import { drawCard, partiesOf, scrollToBest } from "./cards.js";
import { button, drawSaving, menu, switcher } from "./controls.js";
import { add, isolated, within } from "./dom.js";
import { questionOf } from "./heading.js";
import { match } from "./matching.js";
import { drawSentence, drawUndoForcing, heightBelow, startPage, THREE_COLUMNS } from "./page.js";
import { drawAttentionKey, ownScale } from "./shading.js";
import { pointerLabels } from "./stages.js";
import { chanceOf, drawTemperatureChart, heatOf } from "./temperature_chart.js";
import { hideTip, showTip } from "./tip.js";

/** @import { Host } from "./navigator.js" */
/** @import { Go, Link, Size, TemperatureScene } from "./types.js" */

const CHART_SHARE = 0.7; // of the width
const [LOWEST_CHART, TALLEST_CHART, STACKED_CHART] = [470, 820, 560]; // px
const LEAD =
  "To pick a review, a pointer adds random noise, times the temperature T, to each review's match " +
  "and takes the highest. A draw is one roll of that noise.";
/** @type {Record<string, number>} */
const STOP_KEYS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -Infinity, End: Infinity };

/** The stop of the link's temperature, or else the nearest below it. @type {(scene: TemperatureScene, link: Link) => number} */
const stopOf = ({ runs, usual }, link) =>
  runs.findLastIndex(({ temperature }) => temperature <= Number(link.t ?? usual));

/** The reviews that a pointer picks at one stop. @type {(root: HTMLElement, scene: TemperatureScene, stop: number, pointer: number) => void} */
function drawPicked(root, scene, stop, pointer) {
  const cell = scene.runs[stop].cells[pointer];
  const scale = ownScale(scene, cell, match(scene, pointer, cell));
  root.replaceChildren();
  for (const side of scene.orders.keys()) {
    const [words] = drawCard(root, scene, side, cell[side], [scale]);
    if (words) requestAnimationFrame(() => scrollToBest(words, scale.values[side]));
  }
}

/** @type {(root: HTMLElement, scene: TemperatureScene, go: Go, save: (file: string) => Promise<void>) => void} */
function drawNoiseControls(root, { draw }, go, save) {
  button(root, "Redraw the noise", () => go({ draw: String(draw + 1) })).dataset.focus = "redraw";
  if (draw) button(root, "Back to draw 0", () => go({ draw: null }), ".plain");
  menu(root, "Save", (panel) => drawSaving(panel, "temperatures", save), ".plain");
}

/**
 * Dragging and the arrow keys choose a stop, and pointing names a row.
 * @param {HTMLElement} frame
 * @param {ReturnType<typeof drawTemperatureChart>} chart
 * @param {TemperatureScene} scene
 * @param {{now: () => number, move: (stop: number) => void, rest: () => void}} marker
 */
function listenToChart(frame, chart, scene, { now, move, rest }) {
  let dragging = false;
  frame.onpointerdown = ({ clientX, pointerId, button }) => {
    if (button) return;
    dragging = true;
    frame.setPointerCapture(pointerId);
    hideTip(frame);
    move(chart.stopAt(clientX));
  };
  frame.onpointermove = ({ clientX, clientY }) => {
    const stop = chart.stopAt(clientX);
    if (dragging) return move(stop);
    const row = chart.rowAt(clientY);
    if (!row) return hideTip(frame);
    const [side, place] = row;
    const review = scene.reviews[side][place];
    const name = partiesOf(scene, side, review).map(isolated).join(" on ");
    const chance = `${chanceOf(scene.chances[side][place][stop])} of ${scene.draws} draws`;
    const said = `${name}, ${review.stars}★: picked in ${chance} at T = ${heatOf(scene.runs[stop].temperature)}.`;
    showTip(frame, said, new DOMRect(clientX, clientY, 0, 8));
  };
  frame.onlostpointercapture = () => {
    dragging = false;
    rest();
  };
  frame.onpointerleave = () => hideTip(frame);
  frame.onkeydown = (event) => {
    if (!(event.key in STOP_KEYS)) return;
    event.preventDefault();
    move(within(now() + STOP_KEYS[event.key], 0, scene.runs.length - 1));
    rest();
  };
}

/**
 * @param {HTMLElement} root
 * @param {Host<TemperatureScene>} host
 * @returns {(link: Link) => void}  Shows a link that comes from outside, as by Back.
 */
export function startTemperature(root, host) {
  const page = startPage(root, host, { answer, room, picture });
  const box = add(root, "div.heated");
  const { go, now } = page;
  page.lead.textContent = LEAD;

  function answer() {
    const { scene } = now();
    page.showHeading(questionOf(scene, scene.about.question));
    drawSentence(page.answerBox, scene.sentence);
    const standing = add(page.answerBox, "p.standing", `${scene.context.standing} `);
    if (scene.forced.includes(true)) drawUndoForcing(standing, () => go({ force: null }));
  }

  function room() {
    const width = root.clientWidth;
    return { width, height: width < THREE_COLUMNS ? 0 : within(heightBelow(box) - 8, LOWEST_CHART, TALLEST_CHART) };
  }

  /** @param {Size} size */
  function picture({ width, height }) {
    const { scene, link } = now();
    const pointer = Number(link.pointer ?? 1) - 1;
    let stop = stopOf(scene, link);
    box.replaceChildren();
    box.classList.toggle("wide", height > 0);
    box.style.height = height ? `${height}px` : "";

    const frame = add(box, "div.chart");
    Object.assign(frame, { tabIndex: 0, role: "slider", ariaLabel: "Temperature" });
    Object.assign(frame, { ariaValueMin: "0", ariaValueMax: String(scene.runs.length - 1) });
    frame.dataset.focus = "map";
    const chartSize = height ? { width: Math.floor(CHART_SHARE * width), height } : { width, height: STACKED_CHART };
    const chart = drawTemperatureChart(frame, scene, pointer, chartSize);

    const beside = add(box, "div.beside");
    const result = add(beside, "div.result");
    const score = add(result, "span.score");
    const run = add(result, "span.quiet");
    drawNoiseControls(add(beside, "div.controls"), scene, go, async (file) => host.save?.(now().link, file));
    const choose = (/** @type {number} */ chosen) => go({ pointer: `${chosen + 1}` });
    const tabs = add(beside, "div.tabs");
    switcher(tabs, "Pointer", pointerLabels(scene), pointer, choose);
    if (scene.words.kind === "attention") drawAttentionKey(add(tabs, "span.key"), scene);
    const cards = add(beside, "div.reading");

    function show() {
      const shown = scene.runs[stop];
      const heat = `T = ${heatOf(shown.temperature)}`;
      const isOwn = shown.temperature === scene.usual && !(scene.usual && scene.draw) && !scene.forced.includes(true);
      chart.mark(stop);
      score.textContent = shown.score;
      const unit = scene.about.unit === "stars" ? "★" : scene.about.unit;
      run.textContent = `${unit} at ${heat}, ${isOwn ? "as the model predicts" : `in draw ${scene.draw}`}`;
      frame.ariaValueNow = String(stop);
      frame.ariaValueText = `${heat}: the ${scene.about.noun} is ${shown.score}`;
      const known = shown.cells[pointer].every((place, side) => place < 0 || scene.reviews[side][place].text);
      if (known) return drawPicked(cards, scene, stop, pointer);
      cards.replaceChildren();
      page.complete().then(() => cards.isConnected && scene.whole && show(), page.showFault);
    }

    show();
    listenToChart(frame, chart, scene, {
      now: () => stop,
      move(next) {
        if (next === stop) return;
        stop = next;
        show();
      },
      rest() {
        const { temperature } = scene.runs[stop];
        page.note({ t: temperature === scene.usual ? null : String(temperature) });
      },
    });
  }

  return page.arrive;
}
