// Training as a film: a slider plays a pair's map frame by frame, beside the curves of many pairs.

import { button, select, slider } from "./controls.js";
import { ABOUT_CURVES, drawCurves, frameAt, momentsOf } from "./curves.js";
import { add, clipped, mark, plain } from "./dom.js";
import { THREE_COLUMNS } from "./page.js";
import { drawStill } from "./still.js";

/** @import { Curves } from "./curves.js" */
/** @import { Clip } from "./still.js" */
/** @import { Colours } from "./types.js" */

/** @typedef {Curves & {sentence: string, planted: boolean, noisy: boolean, clips: Clip[]}} Film */

const FRAME_TIME = 450; // ms
const CURVES_WIDTH = 360; // px
const FILM_HEIGHT = 440; // px

/** What a model is at this moment. @type {(film: Film, moment: number) => string} */
function describeFrame({ frames, errors }, moment) {
  const place = frameAt(frames, moment);
  const { step, epoch, kept } = frames[place];
  if (kept) return `The kept model: the weights of epoch ${epoch}, with all that is fitted afterwards.`;
  if (!step) return "Step 0, before any training.";
  const ending = epoch ? `, the end of epoch ${epoch} (validation MSE ${plain(errors[epoch - 1], 3)})` : "";
  const stopped = step < moment && frames[place + 1].kept ? " Its training stopped here." : "";
  return `Step ${step.toLocaleString("en")}${ending}.${stopped}`;
}

/** @param {Film[]} films */
function keyOf([{ planted }]) {
  const right = planted ? "on the planted topic" : "most like what the user went on to write";
  return `Bar: the chance of being the first pick. ✓: ${right}.`;
}

/** @param {Film[]} films */
function aboutStills(films) {
  const luck = films.some(({ noisy }) => noisy) ? "A model that predicts with noise may pick a shorter bar. " : "";
  return `${luck}Held-out reviews are not read here, so Explain may show this pair with more.`;
}

/**
 * A button that plays the slider to its end, and pauses it.
 * @type {(parent: HTMLElement, moments: number, show: (place: number) => void) => HTMLInputElement}
 */
function drawPlayer(parent, moments, show) {
  let timer = 0;
  function pause() {
    clearInterval(timer);
    timer = 0;
    play.textContent = "▶ Play";
  }
  /** @param {number} place */
  function goTo(place) {
    input.value = String(place);
    show(place);
    if (place === moments - 1 || !input.isConnected) pause();
  }
  function start() {
    play.textContent = "Pause";
    timer = setInterval(() => goTo(Number(input.value) + 1), FRAME_TIME);
    if (Number(input.value) === moments - 1) goTo(0);
  }
  const play = button(parent, "▶ Play", () => (timer ? pause() : start()), ".primary");
  const input = slider(parent, "Step of training", moments, moments - 1, (place) => {
    pause();
    show(place);
  });
  return input;
}

/** @type {(root: HTMLElement, films: Film[], colours: Colours, width: number) => void} */
export function drawFilm(root, films, colours, width) {
  for (const [model, { name, sentence }] of films.entries()) {
    const told = add(root, "p.told");
    mark(told, colours.models[model], "");
    add(add(told, "b"), "bdi", name);
    told.append(`. ${sentence}`);
  }
  const hasCurves = (/** @type {Film} */ { frames }) => frames.some(({ entropy }) => entropy !== null);
  const playing = films.filter(hasCurves);
  if (!playing.length) return;

  const moments = momentsOf(playing);
  const controls = add(root, "div.controls.player");
  const input = drawPlayer(controls, moments.length, () => show());
  const clips = playing.find((film) => film.clips.length)?.clips ?? [];
  /** @type {[string, string][]} */
  const pairs = clips.map(({ key, names }) => [key, names.map((name) => clipped(name, 36)).join(" and ")]);
  const choice = pairs.length ? select(controls, "Pair", pairs, pairs[0][0]) : null;
  choice?.addEventListener("change", () => show());
  if (choice) add(controls, "span.small", keyOf(playing));

  const wide = width >= THREE_COLUMNS;
  const body = add(root, wide ? "div.film.wide" : "div.film");
  const curvesWidth = wide ? CURVES_WIDTH * (playing.length > 1 ? 1 : 1.4) : width;
  const curvesBox = add(body, "div");
  curvesBox.style.width = `${curvesWidth}px`;
  const sizeOf = (/** @type {number} */ charts) => ({ width: curvesWidth, height: (FILM_HEIGHT + 50) / charts });
  const markCurves = drawCurves(curvesBox, films, colours, sizeOf);
  const stills = add(body, "div.stills");
  const stillWidth = wide ? Math.floor((width - curvesWidth - 24) / playing.length) - 12 : width;
  add(root, "p.quiet.small", `${ABOUT_CURVES} ${clips.length ? aboutStills(playing) : ""}`);

  function show() {
    const moment = moments[Number(input.value)];
    input.ariaValueText = moment === Infinity ? "The kept model" : `Step ${moment}`;
    markCurves(moment);
    stills.replaceChildren();
    for (const film of playing) {
      const still = add(stills, "section.still");
      still.style.cssText = `width: ${stillWidth}px; --model: ${colours.models[films.indexOf(film)]}`;
      add(add(still, "h3"), "bdi", film.name);
      add(still, "p.line", describeFrame(film, moment));
      const clip = film.clips.find(({ key }) => key === choice?.value);
      if (clip)
        drawStill(still, clip, frameAt(film.frames, moment), colours, { width: stillWidth, height: FILM_HEIGHT });
      else
        add(
          still,
          "p.quiet",
          "It keeps no map of this pair. A map goes when one of its reviews is removed or replaced.",
        );
    }
  }
  show();
}
