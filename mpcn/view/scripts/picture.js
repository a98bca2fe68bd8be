// The one picture: match the reviews, read the picked pair, and add it up. Pointing at any part lights its whole path.

import { describeCell, matchingLine } from "./captions.js";
import { button } from "./controls.js";
import { add } from "./dom.js";
import { drawMap } from "./map.js";
import { drawMapKey } from "./map_key.js";
import { THREE_COLUMNS } from "./page.js";
import { lightPaths, listenToMap } from "./pointing.js";
import { drawReadingAndSum, drawStage } from "./stages.js";
import { hideTip, showTipOver } from "./tip.js";

/** @import { Cell, Go, Scene, State } from "./types.js" */

/**
 * @typedef {object} Actions
 * @property {Go} go
 * @property {((cell: Cell) => void) | null} force  Null where no model is at hand, and a click only holds a cell.
 */

const SHARES = [0.445, 0.3]; // of the width, for the first two stages
const GUTTERS = [22, 64];

/**
 * The map with its key, or why there is none.
 * @param {HTMLElement} key
 * @param {HTMLElement} frame
 * @param {Scene} scene
 * @param {State} state
 * @param {number} width
 * @param {boolean} fills  Whether the map takes the height that its frame has, or that its rows need.
 */
function drawMatching(key, frame, scene, state, width, fills) {
  const [rows, columns] = scene.reviews.map((reviews) => reviews.length);
  if (!rows || !columns) {
    add(frame, "p.quiet", `There is no map, since this ${rows ? "item" : "user"} has no other review with text.`);
    return null;
  }
  drawMapKey(key, scene, state);
  const height = fills ? frame.clientHeight : 110 + 28 * Math.max(rows, 4);
  return drawMap(frame, scene, state, { width, height });
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene  It may gain its costly parts after it is drawn.
 * @param {State} state
 * @param {Actions} actions
 * @param {{width: number, height: number}} size
 */
export function drawPicture(root, scene, state, { go, force }, { width, height }) {
  const wide = width >= THREE_COLUMNS;
  const widths = SHARES.map((share) => (wide ? Math.floor(share * width) : width));
  const own = scene.run.cells[state.pointer];
  root.replaceChildren();
  const stages = add(root, wide ? "div.stages.wide" : "div.stages");
  if (wide) {
    const columns = [widths[0], GUTTERS[0], widths[1], GUTTERS[1]].map((size) => `${size}px`).join(" ");
    stages.style.cssText = `width: ${width}px; height: ${height}px; grid-template-columns: ${columns} minmax(0, 1fr)`;
  }

  const matching = drawStage(stages, 1, "Match the reviews", matchingLine(scene, state));
  const key = add(matching, "div.key");
  const frame = add(matching, "div.frame");
  const map = drawMatching(key, frame, scene, state, widths[0], wide);

  const actions = { go, rest: () => look(null) };
  const room = { wide, width: widths[1], height };
  const { read, sheet, sheetBar } = drawReadingAndSum(root, stages, scene, state, actions, room);

  /** The cell under the mouse or the keys. @type {Cell | null} */
  let looking = null;
  /** What a click has held, where it cannot force. @type {Cell | null} */
  let held = null;

  /** @param {Cell | null} wanted  With -1 on a side, the pointer's own review stays there. */
  function look(wanted) {
    looking = wanted ?? held;
    map?.outline(looking);
    const cell = /** @type {Cell} */ (
      own.map((place, side) => (looking && looking[side] >= 0 ? looking[side] : place))
    );
    read(cell);
    lightPaths(
      stages,
      (looking ?? []).flatMap((place, side) => (place < 0 ? [] : `${side}-${place}`)),
    );
    const hint = wanted?.includes(-1) ? "" : force ? " Click to force it here." : " Click to hold this cell.";
    if (wanted) showTipOver(root, describeCell(scene, state, wanted) + hint, key);
    else hideTip(root);
    sheet.classList.remove("raised");
  }

  /** @param {Cell} cell */
  function take(cell) {
    if (force) return force(cell);
    held = String(held) === String(cell) ? null : cell;
    look(cell);
  }

  /** On a phone the reviews lie below the fold, so they rise over it. @param {Cell} cell */
  function raise(cell) {
    hideTip(root);
    sheet.classList.add("raised");
    sheetBar.replaceChildren();
    add(sheetBar, "span", describeCell(scene, state, cell));
    if (force && cell.every((place) => place >= 0)) button(sheetBar, "Force", () => force(cell));
    button(sheetBar, "Close", () => look(null));
  }

  if (map) listenToMap(frame, map, { own, look, take, raise: wide ? null : raise, looking: () => looking });
}
