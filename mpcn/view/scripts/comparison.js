// Two models on one pair. Their maps have the same rows and columns, and pointing at a review marks it in both.

import { drawCard, scrollToBest } from "./cards.js";
import { drawSaving, menu, switcher } from "./controls.js";
import { add, isolated, plain, shape, within } from "./dom.js";
import { questionOf } from "./heading.js";
import { fitted, measurer, withoutYears } from "./labels.js";
import { drawLedger } from "./ledger.js";
import { logitsOf } from "./logits.js";
import { drawMap } from "./map.js";
import { drawMapKey } from "./map_key.js";
import { FONT, STARS } from "./map_labels.js";
import { match } from "./matching.js";
import { stateOf } from "./navigator.js";
import { drawSentence, heightBelow, keepingFocus, startPage, THREE_COLUMNS } from "./page.js";
import { listenToMap } from "./pointing.js";
import { drawAttentionKey, ownScale } from "./shading.js";
import { pointerLabels } from "./stages.js";
import { hideTip, showTipOver } from "./tip.js";

/** @import { Host } from "./navigator.js" */
/** @import { Cell, Colours, Link, Loadable, Scene, Size } from "./types.js" */

/**
 * @typedef {{name: string, stars: string, places: number[]}} Line  A row or a column, and its place in each model.
 *
 * @typedef {object} ComparisonParts  The lists but `axes` and `notes` are by model.
 * @property {string} sentence
 * @property {string[]} notes
 * @property {Line[][]} axes  By side.
 * @property {string[]} labels
 * @property {string[]} descriptions
 * @property {Scene[]} scenes
 * @property {Colours} colours
 *
 * @typedef {Loadable & ComparisonParts} Comparison
 * @typedef {(lines: Cell | null, from: Element) => void} Pointing  At a row and a column of the shared axes.
 */

const MAP_SHARE = 0.68; // of one model's width
const BESIDE_ITS_SUM = 600; // px, the least width at which a model's sum stands beside its map
const [LOWEST_MAP, TALLEST_MAP, BELOW_MAP] = [350, 520, 230]; // px

/** The reviews that only the other model reads. @type {(map: ReturnType<typeof drawMap>, axes: Line[][], model: number) => void} */
function drawUnread({ svg, frame }, [rows, columns], model) {
  const measure = measurer(svg);
  const names = withoutYears(rows.map(({ name }) => name));
  for (const [line, { places }] of columns.entries()) {
    if (places[model] >= 0) continue;
    const d = `M${frame.left + (line + 0.5) * frame.sizes[1]},${frame.top - 27}V${frame.foot}`;
    shape(svg, "path", { d, stroke: "currentColor", "stroke-dasharray": "1 4", opacity: 0.35 });
  }
  if (frame.sizes[0] < 9) return;
  for (const [line, { places, stars }] of rows.entries()) {
    if (places[model] >= 0) continue;
    const y = frame.top + (line + 0.5) * frame.sizes[0] + 4;
    const [name] = fitted(names[line], 1, (text) => measure(text, FONT - 1.5) <= frame.left - STARS - 4);
    const label = shape(svg, "g", { class: "unread faint", "font-size": FONT - 1.5, "font-style": "italic" });
    shape(label, "text", { x: frame.left - STARS - 2, y, "text-anchor": "end" }, name);
    shape(label, "text", { x: frame.left - 4, y, "text-anchor": "end" }, `${stars}★`);
    shape(label, "text", { x: frame.left + 4, y }, "not read by this model");
  }
}

/** What each model makes of one review. @type {(comparison: Comparison, pointers: number[], side: number, line: Line) => string} */
function describeLine({ scenes, labels }, pointers, side, { name, stars, places }) {
  const views = scenes.map((scene, model) => {
    const place = places[model];
    if (place < 0) return `${isolated(labels[model])} does not read it`;
    const doing = scene.run.picks[side].includes(place) ? "picks it" : "passes over it";
    return `${isolated(labels[model])} ${doing} (logit ${plain(logitsOf(scene, pointers[model], side)[place])})`;
  });
  return `${side ? "By" : "Of"} ${isolated(name)}, ${stars}★: ${views.join("; ")}.`;
}

/**
 * One model's map, sum and picked reviews.
 * @param {HTMLElement} root
 * @param {Comparison} comparison
 * @param {number} model
 * @param {number} pointer
 * @param {{point: Pointing, choose: (pointer: number) => void}} actions
 * @param {Size} size  The height is the map's.
 * @returns {(lines: Cell | null) => void}  Marks these lines of the shared axes.
 */
function drawRival(root, comparison, model, pointer, { point, choose }, { width, height }) {
  const { axes, colours } = comparison;
  const scene = { ...comparison.scenes[model], colours };
  const state = { ...stateOf(scene, {}), pointer };
  const own = scene.run.cells[pointer];
  const orders = axes.map((lines) => lines.map(({ places }) => places[model]));
  /** @param {Cell} cell */
  const linesOf = (cell) =>
    /** @type {Cell} */ (cell.map((place, side) => (place < 0 ? -1 : orders[side].indexOf(place))));
  const twoColumns = width >= BESIDE_ITS_SUM;
  const mapWidth = twoColumns ? Math.floor(MAP_SHARE * width) : width;
  root.replaceChildren();
  root.classList.toggle("two-columns", twoColumns);
  root.style.setProperty("--model", colours.models[model]);

  const header = add(root, "header");
  add(add(header, "h2"), "bdi", comparison.labels[model]);
  add(header, "span.quiet.small", comparison.descriptions[model]);

  const matching = add(root, "div");
  matching.style.width = `${mapWidth}px`;
  const key = add(matching, "div.key");
  const frame = add(matching, "div.frame");
  const shared = { orders, names: withoutYears(axes[0].map(({ name }) => name)) };
  const hasMap = scene.reviews.every((reviews) => reviews.length);
  const map = hasMap ? drawMap(frame, scene, state, { width: mapWidth, height, shared }) : null;
  if (map) {
    drawMapKey(key, scene, state);
    drawUnread(map, axes, model);
    /** @type {Cell | null} */
    let looking = null;
    const look = (/** @type {Cell | null} */ cell) => {
      looking = cell;
      point(cell && linesOf(cell), key);
    };
    listenToMap(frame, map, { own, look, take: look, raise: null, looking: () => looking });
    frame.dataset.focus = `map-${model}`;
    frame.ariaLabel = `The map of ${comparison.labels[model]}. The arrow keys move among its cells.`;
  } else {
    add(frame, "p.quiet", "There is no map, since one side has no other review with text.");
  }

  const sum = add(root, "div.stage");
  if (twoColumns) sum.style.height = `${height + 48}px`;
  drawLedger(sum, scene, own);

  const tabs = add(root, "div.tabs");
  switcher(tabs, `Pointer of ${comparison.labels[model]}`, pointerLabels(scene), pointer, choose);
  drawAttentionKey(add(tabs, "span.key"), scene);
  const reading = add(root, "div.reading");
  const scale = ownScale(scene, own, match(scene, pointer, own));
  const cards = own.map((place, side) => {
    const [words] = drawCard(reading, scene, side, place, [scale]);
    if (words) requestAnimationFrame(() => scrollToBest(words, scale.values[side]));
    const card = /** @type {HTMLElement} */ (reading.lastElementChild);
    card.onmouseenter = () => place < 0 || point(linesOf(side ? [-1, place] : [place, -1]), key);
    card.onmouseleave = () => point(null, key);
    return card;
  });
  add(root, "p.standing.small", scene.context.advice).style.gridColumn = "1 / -1";

  return (lines) => {
    map?.outlineLines(lines);
    for (const [side, card] of cards.entries()) {
      card.classList.toggle("lit", Boolean(lines) && own[side] >= 0 && lines?.[side] === linesOf(own)[side]);
    }
  };
}

/**
 * @param {HTMLElement} root
 * @param {Host<Comparison>} host
 * @returns {(link: Link) => void}  Shows a link that comes from outside, as by Back.
 */
export function startComparison(root, host) {
  const page = startPage(root, host, { answer, room, picture });
  const box = add(root, "div.rivals");
  const { now } = page;
  /** The one that is shown, by model. @type {number[]} */
  let pointers = [];

  function answer() {
    const { scenes, sentence, notes } = now().scene;
    page.showHeading({ ...questionOf(scenes[0], scenes[0].about.question), examples: "Where they disagree most" });
    drawSentence(page.answerBox, sentence);
    const standing = add(page.answerBox, "div.standing", `${[...notes, scenes[0].context.truth].join(" ")} `);
    /** @param {string} file */
    const save = async (file) =>
      host.save?.({ ...now().link, pointers: pointers.map((one) => one + 1).join("-") }, file);
    menu(standing, "Save", (panel) => drawSaving(panel, "comparison", save), ".plain.inviting");
  }

  function room() {
    const width = root.clientWidth;
    const height = width < THREE_COLUMNS ? 0 : within(heightBelow(box) - BELOW_MAP, LOWEST_MAP, TALLEST_MAP);
    return { width, height };
  }

  /** @param {Size} size */
  function picture({ width, height }) {
    const { scene: comparison, link } = now();
    const rows = comparison.axes[0].length;
    const size = height ? { width: (width - 26) / 2, height } : { width, height: 110 + 20 * Math.max(rows, 6) };
    pointers = comparison.scenes.map((scene) => stateOf(scene, link).pointer);
    box.replaceChildren();
    box.classList.toggle("wide", height > 0);

    /** @type {Pointing} */
    function point(lines, from) {
      for (const mark of markers) mark(lines);
      if (!lines) return hideTip(root);
      const said = lines.flatMap((line, side) =>
        line < 0 ? [] : describeLine(comparison, pointers, side, comparison.axes[side][line]),
      );
      showTipOver(root, said.join(" "), from);
    }

    const columns = comparison.scenes.map(() => add(box, "section.rival"));
    /** @type {(model: number) => ReturnType<typeof drawRival>} */
    function draw(model) {
      /** @param {number} pointer */
      function choose(pointer) {
        pointers[model] = pointer;
        keepingFocus(root, () => {
          markers[model] = draw(model);
        });
      }
      return drawRival(columns[model], comparison, model, pointers[model], { point, choose }, size);
    }
    const markers = columns.map((_, model) => draw(model));
  }

  return page.arrive;
}
