// What lies a click behind the picture: the word map, every part of the sum, the tables and the glossary.

import { add, plain } from "./dom.js";
import { headOf } from "./logits.js";
import { readOf } from "./map_labels.js";
import { drawWaterfall } from "./waterfall.js";
import { drawWordMap } from "./word_map.js";

/** @import { Scene, State } from "./types.js" */
/** @typedef {(root: HTMLElement, scene: Scene, state: State) => void} Detail */

/** @type {(root: HTMLElement, title: string, heads: string[], rows: string[][]) => void} */
function drawTable(root, title, heads, rows) {
  add(root, "h3", title);
  const table = add(root, "table");
  table.ariaLabel = title;
  const first = add(table, "tr");
  for (const head of heads) add(first, "th", head);
  for (const cells of rows) {
    const row = add(table, "tr");
    for (const cell of cells) add(add(row, "td"), "bdi", cell);
  }
}

/** @type {Detail} */
function drawTables(root, scene, state) {
  const { cells, logits, terms } = headOf(scene, state.pointer);
  if (scene.written) {
    add(root, "h3", "What the user really wrote, which the model does not read for this pair");
    add(root, "p", scene.written).dir = "auto";
  }
  for (const [side, reviews] of scene.reviews.entries()) {
    const numbers = side < logits.length ? { Logit: logits[side], ...terms[side] } : {};
    const heads = [
      ...(side ? ["Column", "Author"] : ["Row", "Item"]),
      "Stars",
      "Date",
      ...Object.keys(numbers),
      "Text",
    ];
    const rows = reviews.map(({ name, stars, date, text }, place) => [
      String(place + 1),
      name,
      stars,
      date ?? "–",
      ...Object.values(numbers).map((values) => plain(values[place])),
      text ? text.pieces.join("") + (text.unread ? " …" : "") : "",
    ]);
    drawTable(root, `The ${side ? "item" : "user"}'s evidence (${readOf(scene, side)})`, heads, rows);
  }
  const columns = scene.reviews[1].map((_, column) => String(column + 1));
  const rows = cells.map((row, place) => [String(place + 1), ...row.map((value) => plain(value))]);
  drawTable(root, scene.about.cell, ["Row", ...columns], rows);
}

/** @type {Detail} */
export function drawGlossary(root, { about, context }) {
  add(root, "p", context.verdict);
  for (const [term, meaning] of [["The map.", about.map_key], ...Object.entries(about.glossary)]) {
    const entry = add(root, "p");
    add(entry, "b", term);
    entry.append(` ${meaning}`);
  }
}

export const GLOSSARY = "How to read this, and how far to trust it";

/** By title. @type {Record<string, Detail>} */
export const DETAILS = {
  "All the words, as a map": drawWordMap,
  "Every part of the sum": (root, { waterfall, colours }) => waterfall && drawWaterfall(root, waterfall, colours),
  "All the evidence, as tables": drawTables,
  [GLOSSARY]: drawGlossary,
};
