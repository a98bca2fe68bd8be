// What if: the picked reviews and the sum after the reader's edits, beside the sum from before them.

import { add, within } from "./dom.js";
import { drawLedger, tighten } from "./ledger.js";
import { stateOf } from "./navigator.js";
import { heightBelow, keepingFocus, watchRoom } from "./page.js";
import { lightPaths } from "./pointing.js";
import { drawReadingAndSum } from "./stages.js";
import { hideTip } from "./tip.js";

/** @import { Colours, Go, Link, Scene, Size } from "./types.js" */

/**
 * @typedef {object} Change
 * @property {Scene} scene
 * @property {Partial<Scene> | null} before  What the edits changed in the scene. Null until there is one.
 * @property {string[]} lost  For each pointer, a sentence on what it picked before.
 * @property {Colours} colours
 */

const SIDE_BY_SIDE = 600; // px; a narrower picture is stacked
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

/** A stacked picture takes the height that it needs. @type {(root: HTMLElement) => Size} */
function roomForChange(root) {
  const width = root.clientWidth;
  if (width < SIDE_BY_SIDE) return { width, height: 0 };
  // The picture follows the scrolling, so the row that holds it is measured.
  const row = /** @type {HTMLElement} */ (root.closest("[data-testid=stHorizontalBlock]") ?? root);
  return { width, height: within(heightBelow(row) - 12, SHORTEST_CHANGE, TALLEST_CHANGE) };
}

/** @type {(root: HTMLElement, change: Change, link: Link, go: Go, size: Size) => void} */
function drawChange(root, { scene, before, lost }, link, go, size) {
  const state = stateOf(scene, link);
  const { height } = size;
  const wide = height > 0;
  const sums = Math.floor(size.width * (before ? SUM_SHARES.both : SUM_SHARES.alone));
  const width = wide ? size.width - sums - WIRE_ROOM : size.width;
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
  const takeRoom = watchRoom(root, () => roomForChange(root), paint);

  function paint() {
    const size = takeRoom();
    keepingFocus(root, () => shown && size.width && drawChange(root, shown.change, shown.link, go, size));
  }

  /** @type {Go} */
  function go(changes) {
    if (shown) shown.link = { pointer: String(changes.pointer) };
    paint();
    tell(changes);
  }

  return (content, link) => {
    if (shown?.content === content && shown.link.pointer === link.pointer) return;
    /** @type {Change} */
    const change = JSON.parse(content);
    change.scene.colours = change.colours;
    shown = { content, change, link };
    paint();
  };
}
