// One review: who wrote it of what, its words with their shading, and what it adds to the score.

import { button } from "./controls.js";
import { add, CLEAR, descending, signed } from "./dom.js";
import { withoutYears } from "./labels.js";
import { effectsOf, topWords } from "./shading.js";

/** @import { Pair, Review, Scene, Text } from "./types.js" */
/** @import { Scale } from "./shading.js" */

export const UNREAD = "✂ the rest is not read";

/** Such as "ann on Skyfall". @type {(scene: Pair, side: number, review: Review) => string[]} */
export const partiesOf = (scene, side, review) =>
  withoutYears(side ? [review.name, scene.names[1]] : [scene.names[0], review.name]);

/** "up", "down", or "flat" for a trifle. @type {(scene: Pair, value: number) => string} */
export const wayOf = (scene, value) => (Math.abs(value) < scene.noticeable ? "flat" : value > 0 ? "up" : "down");

/** With a star where the score is a rating. @type {(scene: Pair, value: number) => string} */
export const amountOf = (scene, value) => signed(value) + (scene.about.unit === "stars" ? "★" : "");

/**
 * @param {HTMLElement} box
 * @param {Text} text
 * @param {string | null} quote
 * @returns {HTMLElement[]}  Its words.
 */
function drawText(box, text, quote) {
  const first = quote ? (text.pieces.join("") + text.unread).indexOf(quote) : -1;
  const last = first < 0 ? -1 : first + (quote ?? "").length;
  /** @type {HTMLElement[]} */
  const spans = [];
  let done = 0;
  for (const [place, piece] of text.pieces.entries()) {
    const quoted = done < last && done + piece.length > first ? ".quoted" : "";
    const compact = piece.replace(/\s*\n\s*/g, "\n");
    if (place % 2) spans.push(add(box, `span.word${quoted}`, piece));
    else if (quoted) add(box, "span.quoted", compact);
    else box.append(compact);
    done += piece.length;
  }
  if (text.unread) {
    const cut = button(box, UNREAD, () => cut.replaceWith("✂", add(box, "span.quiet", text.unread)), ".cut");
  }
  return spans;
}

/**
 * A long review opens at its quote, or at the word that counts most.
 * @param {HTMLElement[]} spans
 * @param {number[]} values
 */
export function scrollToBest(spans, values) {
  const best = spans[descending(values.map(Math.abs))[0]];
  const box = best?.parentElement;
  const target = /** @type {HTMLElement | null} */ (box?.querySelector(".quoted")) ?? best;
  if (box && target.offsetTop + target.offsetHeight > box.clientHeight) {
    const line = Number.parseFloat(getComputedStyle(box).lineHeight);
    box.scrollTop = line * Math.floor((target.offsetTop - box.clientHeight / 3) / line);
  }
}

/**
 * What the review adds by each of its causes but its stars, which are in its heading.
 * @param {HTMLElement} footer
 * @param {Scene} scene
 * @param {number} side
 * @param {number} place
 */
function drawEffects(footer, scene, side, place) {
  const effects = effectsOf(scene, side, place);
  const list = add(footer, "div.effects");
  for (const { via, value } of effects.filter(({ via }) => via !== "stars")) {
    const nothing = Math.abs(value) < 0.005;
    if (nothing && via !== "words") continue;
    const said = nothing
      ? "its words add nothing"
      : `${via === "words" ? "all words read" : via} ${amountOf(scene, value)}`;
    add(list, `span.effect.${wayOf(scene, value)}`, said).dataset.path = `${side}-${place}-${via}`;
  }
  if (effects.length) return;
  const { closed } = scene.reviews[side][place];
  const picksHere = side < scene.gumbel.length;
  const unused = side ? "rated low, so unused" : "not liked, so unused";
  add(list, "span.quiet", closed ? unused : picksHere ? "not picked" : "one of the reviews compared");
}

/**
 * @param {Element} parent
 * @param {Pair | Scene} scene  Only a whole scene says what the review adds.
 * @param {number} side
 * @param {number} place
 * @param {Scale[]} scales  The text is drawn once for each.
 * @returns {HTMLElement[][]}  [scale][word]
 */
export function drawCard(parent, scene, side, place, scales) {
  const review = scene.reviews[side][place];
  const card = add(parent, `section.card.side-${side}`);
  const header = add(card, "header");
  if (!review?.text) {
    add(header, "span.quiet", `No review ${side ? "of this item" : "by this user"} is read.`);
    return [];
  }
  const { text } = review;
  card.dataset.path = `${side}-${place}`;

  const title = add(header, "span.title");
  const [author, item] = partiesOf(scene, side, review);
  add(title, "bdi", author);
  title.append(" on ");
  add(title, "bdi", item);
  if (review.edited) title.append(" (what-if)");
  title.title = `${title.textContent}${review.date ? `, ${review.date}` : ""}`;

  const carried = effectsOf(scene, side, place).find(({ via }) => via === "stars");
  const badge = add(header, `span.badge.${wayOf(scene, carried?.value ?? 0)}`, `${review.stars}★`);
  badge.dataset.path = `${side}-${place}-stars`;
  if ("ledger" in scene)
    badge.title = carried ? `Its stars add ${amountOf(scene, carried.value)}` : "A pointer does not carry these stars.";

  const columns = add(card, "div.texts");
  columns.dataset.path = `${side}-${place}-words`;
  const footer = add(card, "footer");
  const summary = add(footer, "span.summary");
  const words = text.pieces.filter((_, piece) => piece % 2);
  summary.textContent = scales.map((scale) => topWords(scale, words, scale.values[side])).join(" | ");
  summary.title = summary.textContent;
  if ("ledger" in scene) drawEffects(footer, scene, side, place);
  const quote = "answer" in scene && scene.answer.cell[side] === place ? scene.answer.quotes[side] : null;

  return scales.map((scale) => {
    const box = add(columns, "p.text");
    box.dir = "auto";
    const spans = drawText(box, text, quote);
    for (const [word, span] of spans.entries()) {
      const value = scale.values[side][word] ?? 0;
      const shade = scale.shade(value);
      if (shade !== CLEAR) span.style.backgroundColor = shade;
      // Red and blue are alike on paper, and to some eyes.
      if (value < -scale.full / 20) span.classList.add("lowers");
    }
    if (spans.length) spans[0].tabIndex = 0;
    return spans;
  });
}
