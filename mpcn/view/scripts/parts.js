// Pieces of the picture, for the pages that Python lays out.

import { drawGrowingCurves } from "./curves.js";
import { add } from "./dom.js";
import { drawFilm } from "./film.js";
import { drawMap } from "./map.js";
import { drawMapKey } from "./map_key.js";
import { stateOf } from "./navigator.js";
import { drawWaterfall } from "./waterfall.js";

/** @import { Colours, Scene, State, Waterfall } from "./types.js" */
/** @import { Film } from "./film.js" */

/**
 * @typedef {object} Part
 * @property {"film" | "curves" | "map" | "waterfall"} kind
 * @property {string} content  JSON. As a string it is cheap to see that it has not changed.
 *
 * @typedef {{scene: Scene, waterfall: Waterfall, films: Film[], colours: Colours}} Content
 * @typedef {{part: Part, content: Content, state: State, width: number}} Mounted
 */

/** @type {WeakMap<HTMLElement, Mounted>} */
const mounted = new WeakMap();

/** @type {(root: HTMLElement, shown: Mounted) => void} */
function render(root, shown) {
  const { part, content, state, width } = shown;
  const { scene } = content;
  root.replaceChildren();
  if (part.kind === "film") drawFilm(root, content.films, content.colours, width);
  if (part.kind === "curves") drawGrowingCurves(root, content.films, content.colours, width);
  if (part.kind === "waterfall") drawWaterfall(root, content.waterfall, content.colours);
  if (part.kind === "map" && scene.reviews.every((own) => own.length)) {
    drawMap(root, scene, state, { width, height: 440 });
    drawMapKey(add(root, "div.key"), scene, state);
  }
}

/** @type {(root: HTMLElement, part: Part) => void} */
export function showPart(root, part) {
  const before = mounted.get(root);
  if (before?.part.content === part.content) return;
  /** @type {Content} */
  const content = JSON.parse(part.content);
  const { scene } = content;
  if (scene) scene.colours = content.colours;
  const state = scene ? stateOf(scene, { pointer: "1" }) : /** @type {State} */ ({});
  const shown = { part, content, state, width: before?.width ?? root.clientWidth };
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
