// An offline page is its own host: it holds a few pairs, each at every temperature of the slider.

import { startExplorer } from "./explorer.js";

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
    const run = runs.find(({ stops }) => stops?.[0].temperature === temperature);
    return { scene: { ...scene, ...run, colours }, link };
  }
  const examples = held.length > 1 ? async () => held : null;
  startExplorer(root, { load, examples, remember() {}, find: null, save: null }, parts)(opening);
}
