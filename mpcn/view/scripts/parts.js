// Pieces of the picture, for the pages that Python lays out.

import { add } from "./dom.js";
import { drawMap } from "./map.js";
import { drawMapKey } from "./map_key.js";
import { stateOf } from "./navigator.js";
import { drawPickedReviews } from "./reading.js";
import { drawTemperatures } from "./temperatures.js";
import { drawWaterfall } from "./waterfall.js";

/** @import { Colours, Go, Scene, State, Waterfall } from "./types.js" */

/**
 * @typedef {object} Part
 * @property {"temperatures" | "reviews" | "map" | "waterfall"} kind
 * @property {string} content  JSON. As a string it is cheap to see that it has not changed.
 * @property {number} pointer
 *
 * @typedef {{scene: Scene, beside: number[], waterfall: Waterfall, colours: Colours}} Content
 * @typedef {{part: Part, content: Content, state: State, go: Go, width: number}} Mounted
 */

/** @type {WeakMap<HTMLElement, Mounted>} */
const mounted = new WeakMap();

/** @type {(root: HTMLElement, shown: Mounted) => void} */
function render(root, shown) {
  const { part, content, state, width } = shown;
  const { scene } = content;
  root.replaceChildren();
  if (part.kind === "temperatures")
    drawTemperatures(root, scene, state, (changes) => shown.go(changes), width, content.beside);
  if (part.kind === "reviews") drawPickedReviews(root, scene, state, width);
  if (part.kind === "waterfall") drawWaterfall(root, content.waterfall, content.colours);
  if (part.kind === "map" && scene.reviews.every((own) => own.length)) {
    drawMap(root, scene, state, { width, height: 440, labelled: true });
    drawMapKey(add(root, "div.key"), scene, state);
  }
}

/** @type {(root: HTMLElement, part: Part, go: Go) => void} */
export function showPart(root, part, go) {
  const before = mounted.get(root);
  if (before?.part.content === part.content) {
    // Only a change in the link counts: the reader may have gone further since the app last heard.
    const isNews = part.pointer !== before.part.pointer && part.pointer !== before.state.pointer;
    Object.assign(before, { part, go });
    if (!isNews) return;
  }
  /** @type {Content} */
  const content = JSON.parse(part.content);
  const { scene } = content;
  if (scene) scene.colours = content.colours;
  const state = scene ? stateOf(scene, { pointer: `${part.pointer + 1}` }) : /** @type {State} */ ({});
  if (scene && before?.content.scene.caption === scene.caption) {
    const { temperature } = before.content.scene.stops[before.state.stop];
    const stop = scene.stops.findIndex((one) => one.temperature === temperature);
    if (stop >= 0) state.stop = stop;
  }
  const shown = { part, content, state, go, width: before?.width ?? root.clientWidth };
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
