// The last two stages of the picture: read the picked pair, and add it up. Lines join a cause to its row of the sum.

import { readingLine } from "./captions.js";
import { switcher } from "./controls.js";
import { add, shape } from "./dom.js";
import { measurer } from "./labels.js";
import { drawLedger, pointerOf, tighten } from "./ledger.js";
import { lightPaths } from "./pointing.js";
import { drawReading, textSizeFor } from "./reading.js";
import { drawAttentionKey } from "./shading.js";
import { showTip } from "./tip.js";
import { drawWires } from "./wires.js";

/** @import { Cell, Go, Scene, State } from "./types.js" */

/**
 * @typedef {object} Room
 * @property {boolean} wide  Whether the stages stand side by side. Stacked ones have no lines.
 * @property {number} width  Of the reviews.
 * @property {number} height
 */

const STAGE_HEADING = 44;
const TABS = 36;

/** @type {(scene: {forced: boolean[]}) => string[]} */
export const pointerLabels = ({ forced }) =>
  forced.map((held, pointer) => `${forced.length > 4 && pointer ? "" : "Pointer "}${pointer + 1}${held ? "*" : ""}`);

/** @type {(parent: HTMLElement, number: number, title: string, line: string) => HTMLElement} */
export function drawStage(parent, number, title, line) {
  const stage = add(parent, `section.stage.stage-${number}`);
  const heading = add(stage, "header");
  add(heading, "span.number", String(number));
  add(heading, "h2", title);
  add(heading, "p.line", line);
  return stage;
}

/** @type {(stages: HTMLElement, reading: HTMLElement, wires: Element) => void} */
function lightUnderMouse(stages, reading, wires) {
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

/**
 * @param {HTMLElement} root  It holds the tip.
 * @param {HTMLElement} stages
 * @param {Scene} scene
 * @param {State} state
 * @param {{go: Go, rest: () => void}} actions  `rest` is called when the reader leaves a row of the sum.
 * @param {Room} room
 */
export function drawReadingAndSum(root, stages, scene, state, { go, rest }, { wide, width, height }) {
  const own = scene.run.cells[state.pointer];
  const measure = measurer(root);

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
      const size = textSizeFor(scene, cell, measure, width, height - STAGE_HEADING - TABS);
      reading.style.setProperty("--text-size", `${size}px`);
    }
    const [scale] = drawReading(reading, scene, { ...state, pointer }, cell, width);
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

  read(own);
  // Asked only now, since an answer about heights lays the page out.
  if (wide && tighten(adding)) drawWires(wires, stages, scene, own, rows);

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
    row.onmouseleave = row.onblur = rest;
  }
  lightUnderMouse(stages, reading, wires);
  return { read, sheet, sheetBar };
}
