// The one picture: match the reviews, read the picked pair, and add it up. Pointing at any part lights its whole path.

import { describeCell, matchingLine, readingLine } from "./captions.js";
import { button, switcher } from "./controls.js";
import { add, shape } from "./dom.js";
import { measurer } from "./labels.js";
import { drawLedger, pointerOf, tighten } from "./ledger.js";
import { drawMap } from "./map.js";
import { drawMapKey } from "./map_key.js";
import { THREE_COLUMNS } from "./page.js";
import { lightPaths, listenToMap } from "./pointing.js";
import { drawReading, textSizeFor } from "./reading.js";
import { drawAttentionKey } from "./shading.js";
import { hideTip, showTip, showTipOver } from "./tip.js";
import { drawWires } from "./wires.js";

/** @import { Cell, Go, Scene, State } from "./types.js" */

/**
 * @typedef {object} Actions
 * @property {Go} go
 * @property {((cell: Cell) => void) | null} force  Null where no model is at hand, and a click only holds a cell.
 */

const SHARES = [0.445, 0.3]; // of the width, for the first two stages
const GUTTERS = [22, 64];
const STAGE_HEADING = 44;
const TABS = 36;
/** @type {(scene: {forced: boolean[]}) => string[]} */
export const pointerLabels = ({ forced }) =>
  forced.map((held, pointer) => `${forced.length > 4 && pointer ? "" : "Pointer "}${pointer + 1}${held ? "*" : ""}`);

/** @type {(parent: HTMLElement, number: number, title: string, line: string) => HTMLElement} */
function drawStage(parent, number, title, line) {
  const stage = add(parent, `section.stage.stage-${number}`);
  const heading = add(stage, "header");
  add(heading, "span.number", String(number));
  add(heading, "h2", title);
  add(heading, "p.line", line);
  return stage;
}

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
  const measure = measurer(root);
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

  const closely = drawStage(stages, 2, "Read the picked pair", "");
  const line = /** @type {HTMLElement} */ (closely.querySelector(".line"));
  const tabs = add(closely, "div.tabs");
  const pressTab = switcher(tabs, "Pointer", pointerLabels(scene), state.pointer, (pointer) =>
    go({ pointer: `${pointer + 1}` }),
  );
  const shadeKey = add(tabs, "span.key");
  const sheet = add(closely, "div.sheet");
  const sheetBar = add(sheet, "div.sheet-bar");
  const reading = add(sheet, "div.reading");

  const lines = wide
    ? `A thicker line moves the ${scene.about.unit === "stars" ? "rating" : "score"} more.`
    : "A longer bar is a larger move.";
  const adding = drawStage(stages, 3, "Add it up", lines);
  const rows = drawLedger(adding, scene, own);
  const wires = shape(stages, "svg", { class: "wires", "aria-hidden": "true" });

  let shown = "";
  /** @type {(cell: Cell, pointer?: number) => void} */
  function read(cell, pointer = state.pointer) {
    const known = cell.every((place, side) => place < 0 || scene.reviews[side][place].text);
    if (!known || String([cell, pointer]) === shown) return;
    shown = String([cell, pointer]);
    if (wide) {
      const size = textSizeFor(scene, cell, measure, widths[1], height - STAGE_HEADING - TABS);
      reading.style.setProperty("--text-size", `${size}px`);
    }
    const [scale] = drawReading(reading, scene, { ...state, pointer }, cell, widths[1]);
    const picked = String(cell) === String(scene.run.cells[pointer]);
    line.textContent = picked
      ? readingLine(scene, cell, scale)
      : `Not its pick: this is what pointer ${pointer + 1} would read here.`;
    pressTab(pointer);
    reading.dataset.kind = scale.kind;
    shadeKey.replaceChildren();
    if (scale.kind === "attention") drawAttentionKey(shadeKey, scene);
    if (wide) drawWires(wires, stages, scene, cell, rows);
  }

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

  read(own);
  // Asked only now, since an answer about heights lays the page out.
  if (wide && tighten(adding)) drawWires(wires, stages, scene, own, rows);
  if (map) listenToMap(frame, map, { own, look, take, raise: wide ? null : raise, looking: () => looking });

  for (const [index, row] of rows.entries()) {
    const { sources, meaning } = scene.ledger.rows[index];
    row.onmouseenter = row.onfocus = () => {
      const pointer = sources.length === 1 ? pointerOf(scene, sources[0]) : -1;
      const hidden = pointer >= 0 && own[sources[0].side] !== sources[0].place;
      if (hidden && wide) read(scene.run.cells[pointer], pointer);
      lightPaths(stages, (row.dataset.path ?? "").split(" "));
      row.classList.add("lit");
      if (meaning) showTip(root, meaning, row.getBoundingClientRect());
    };
    row.onmouseleave = row.onblur = () => look(null);
  }
  reading.onmouseover = ({ target }) => {
    const part = /** @type {Element} */ (target).closest("[data-path]");
    lightPaths(stages, part ? [part.getAttribute("data-path") ?? ""] : []);
  };
  reading.onmouseleave = () => lightPaths(stages, []);
  wires.addEventListener("mouseover", ({ target }) =>
    lightPaths(stages, [/** @type {Element} */ (target).getAttribute("data-path") ?? ""]),
  );
  wires.addEventListener("mouseout", () => lightPaths(stages, []));
}
