// What if: the picked reviews and the sum after the reader's edits, beside the sum from before them.

import { add, within } from "./dom.js";
import { drawLedger, tighten } from "./ledger.js";
import { stateOf } from "./navigator.js";
import { heightBelow, keepingFocus } from "./page.js";
import { lightPaths } from "./pointing.js";
import { drawReadingAndSum } from "./stages.js";
import { hideTip } from "./tip.js";

/** @import { Colours, Go, Link, Scene } from "./types.js" */

/**
 * @typedef {object} Change
 * @property {Scene} scene
 * @property {Partial<Scene> | null} before  What the edits changed in the scene. Null until there is one.
 * @property {string[]} lost  For each pointer, a sentence on what it picked before.
 * @property {Colours} colours
 */

const SIDE_BY_SIDE = 700; // px; a narrower picture is stacked
const [SHORTEST_CHANGE, TALLEST_CHANGE] = [480, 720]; // px
const WIRE_ROOM = 40; // px
const SUM_SHARES = { alone: 0.36, both: 0.5 }; // of the width
const LOST_LINE = 40; // px

/** @type {(stages: HTMLElement, earlier: Scene, pointer: number) => HTMLElement} */
function drawEarlierSum(stages, earlier, pointer) {
  const stage = add(stages, "section.stage.earlier");
  const heading = add(stage, "header");
  add(heading, "h2", "Before your changes");
  add(heading, "p.line", "On the same scale.");
  for (const row of drawLedger(stage, earlier, earlier.run.cells[pointer])) {
    // Its reviews are not on show, so no path leads to it.
    row.removeAttribute("data-path");
    row.removeAttribute("tabindex");
  }
  return stage;
}

/** On a phone the sums come last, so that they stand right above the editor. @param {HTMLElement} stages */
function foldReading(stages) {
  const reading = /** @type {HTMLElement} */ (stages.querySelector(".stage-2"));
  const fold = document.createElement("details");
  add(fold, "summary", "Read the picked pair");
  stages.prepend(fold);
  fold.append(reading);
  return fold;
}

/** @type {(root: HTMLElement, change: Change, link: Link, go: Go) => void} */
function drawChange(root, { scene, before, lost }, link, go) {
  const state = stateOf(scene, link);
  const wide = root.clientWidth >= SIDE_BY_SIDE;
  const height = within(heightBelow(root) - 12, SHORTEST_CHANGE, TALLEST_CHANGE);
  const sums = Math.floor(root.clientWidth * (before ? SUM_SHARES.both : SUM_SHARES.alone));
  const width = wide ? root.clientWidth - sums - WIRE_ROOM : root.clientWidth;
  const wasOpen = root.querySelector("details")?.open ?? false;

  root.replaceChildren();
  const stages = add(root, wide ? "div.stages.changed.wide" : "div.stages.changed");
  stages.classList.toggle("twice", Boolean(before));
  if (wide) stages.style.cssText = `height: ${height}px; --reading: ${width}px; --wire-room: ${WIRE_ROOM}px`;
  const earlier = before && drawEarlierSum(stages, { ...scene, ...before }, state.pointer);
  if (before) add(stages, "p.lost", lost[state.pointer]);

  function rest() {
    read(scene.run.cells[state.pointer]);
    lightPaths(stages, []);
    hideTip(root);
  }
  const room = { wide, width, height: before ? height - LOST_LINE : height };
  const { read } = drawReadingAndSum(root, stages, scene, state, { go, rest }, room);
  if (earlier) stages.append(earlier); // it is read last
  if (earlier && wide) tighten(earlier);
  if (!wide) foldReading(stages).open = wasOpen;
}

/**
 * @param {HTMLElement} root
 * @param {Go} tell  Hears of the pointer that the reader chose, which is already drawn.
 * @returns {(content: string, link: Link) => void}  Shows a `Change`, given as JSON.
 */
export function startChange(root, tell) {
  /** @type {{content: string, change: Change, link: Link} | null} */
  let shown = null;
  let drawnWidth = 0;

  function paint() {
    drawnWidth = root.clientWidth;
    keepingFocus(root, () => shown && drawnWidth && drawChange(root, shown.change, shown.link, go));
  }

  /** @type {Go} */
  function go(changes) {
    if (shown) shown.link = { pointer: String(changes.pointer) };
    paint();
    tell(changes);
  }

  new ResizeObserver(() => root.clientWidth !== drawnWidth && requestAnimationFrame(paint)).observe(root);
  return (content, link) => {
    if (shown?.content === content && shown.link.pointer === link.pointer) return;
    /** @type {Change} */
    const change = JSON.parse(content);
    change.scene.colours = change.colours;
    shown = { content, change, link };
    paint();
  };
}
