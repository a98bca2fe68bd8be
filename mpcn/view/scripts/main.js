// The one way in, for the app and for offline files.

import { add } from "./dom.js";
import { drawExplorer } from "./explorer.js";
import { drawLesson } from "./lesson.js";
import { drawMap, drawMapKey } from "./map.js";
import { drawReading } from "./reading.js";
import { drawTemperatures } from "./temperatures.js";
import { drawWaterfall } from "./waterfall.js";

/** @import { LessonStep } from "./lesson.js" */
/** @import { Scene, Send, State, Waterfall } from "./types.js" */

/**
 * @typedef {object} View
 * @property {string} kind
 * @property {string} content  JSON. As a string it is cheap to see that it has not changed.
 * @property {Partial<State>} state  What the link says.
 *
 * @typedef {{scene: Scene, beside: number[], steps: LessonStep[], waterfall: Waterfall, colours: Scene["colours"]}} Content
 * @typedef {{view: View, content: Content, state: State, send: Send | null, width: number}} Mounted
 */

/** A click that forces a pointer takes the slider back, so that the answer is the one that the cell promised. */
const forcing = (/** @type {Scene} */ scene) => String([scene.forced, scene.stops[scene.own].cells]);

/** @type {WeakMap<HTMLElement, Mounted>} */
const mounted = new WeakMap();

/**
 * @param {HTMLElement} root
 * @param {Mounted} shown
 */
function render(root, shown) {
  const { view, content, state, width } = shown;
  const { scene } = content;
  // Told after the paint, so that the answer never waits for the server.
  /** @type {Send | null} */
  const send =
    shown.send && ((name, value) => void requestAnimationFrame(() => setTimeout(() => shown.send?.(name, value))));
  const focused = root.querySelector(".frame:focus, select:focus")?.ariaLabel;
  root.replaceChildren();
  if (view.kind === "explorer") drawExplorer(root, scene, state, send, width);
  if (view.kind === "temperatures") drawTemperatures(root, scene, state, send, width, content.beside);
  if (view.kind === "lesson") drawLesson(root, scene, state, width, content.steps);
  if (view.kind === "reviews")
    drawReading(add(root, "div.reading"), scene, state, scene.stops[scene.own].cells[state.pointer], 0);
  if (view.kind === "map" && scene.reviews.every((own) => own.length)) {
    drawMap(root, scene, state, width, true);
    drawMapKey(add(root, "div.key"), scene, state);
  }
  if (content.waterfall) drawWaterfall(root, content.waterfall, content.colours);
  for (const element of root.querySelectorAll(".frame, select")) {
    if (element.ariaLabel === focused) /** @type {HTMLElement} */ (element).focus({ preventScroll: true });
  }
}

/**
 * @param {HTMLElement} root
 * @param {View} view
 * @param {Send | null} send
 */
export function show(root, view, send) {
  const before = mounted.get(root);
  // Only what has changed in the link counts: the reader may have gone further since the app last heard.
  const news = Object.entries(view.state).filter(([name, value]) => {
    const key = /** @type {keyof State} */ (name);
    return String(value) !== String(before?.view.state[key]) && String(value) !== String(before?.state[key]);
  });
  if (before?.view.content === view.content && !news.length) return void Object.assign(before, { view, send });
  /** @type {Content} */
  const content = JSON.parse(view.content);
  const { scene } = content;
  if (scene) scene.colours = content.colours;
  const same = before && scene && before.content.scene.subject === scene.subject;
  const kept = same
    ? { ...before.state, ...Object.fromEntries(news) }
    : { byLogit: before?.state.byLogit, ...view.state };
  const heat =
    same &&
    forcing(before.content.scene) === forcing(scene) &&
    before.content.scene.stops[before.state.stop].temperature;
  const stop = scene?.stops.findIndex(({ temperature }) => temperature === heat) ?? -1;
  const fresh = { pointer: 0, effect: false, shade: Object.keys(scene?.shadings ?? {}).slice(0, 1) };
  const state = /** @type {State} */ ({ ...fresh, ...kept, stop: stop < 0 ? scene?.own : stop });
  const shown = { view, content, state, send, width: before?.width ?? root.clientWidth };
  mounted.set(root, shown);
  if (shown.width) render(root, shown);
  if (before) return;
  new ResizeObserver(() => {
    const now = mounted.get(root);
    if (!now || !root.clientWidth || Math.abs(root.clientWidth - now.width) < 2) return;
    now.width = root.clientWidth;
    requestAnimationFrame(() => render(root, now));
  }).observe(root);
}
