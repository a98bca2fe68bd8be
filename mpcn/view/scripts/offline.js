// An offline page is its own host: it holds a few pairs, each at every temperature of the slider.

import { startExplorer } from "./explorer.js";
import { EXPLORER_KEYS } from "./navigator.js";

/** @import { Colours, Example, Link, Scene } from "./types.js" */
/** @import { Parts } from "./explorer.js" */

/**
 * @typedef {Example & {scene: Scene, runs: Partial<Scene>[]}} Held  `runs` hold what other temperatures change.
 * @typedef {{held: Held[], link: Link, parts: Parts, colours: Colours}} Page
 */

/** @type {(root: HTMLElement, page: Page) => void} */
export function startOffline(root, { held, link: opening, parts, colours }) {
  /** @param {Link} link */
  async function load(link) {
    const { scene, runs } = held[Number(link.item)];
    const temperature = Number(link.t ?? scene.context.usual);
    const other = runs.find(({ run }) => run?.temperature === temperature);
    return { scene: { ...scene, ...other, colours }, link };
  }
  const examples = held.length > 1 ? async () => held : null;
  startExplorer(root, { load, keys: EXPLORER_KEYS, examples, remember() {}, find: null, save: null }, parts)(opening);
}
