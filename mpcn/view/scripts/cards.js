// A cell's two reviews, with their words shaded.

import { add, clipped, descending, mark, plain, signed, tint } from "./dom.js";

/** @import { Cell, Review, Scene } from "./types.js" */
/** @import { Match } from "./matching.js" */

/**
 * @typedef {object} Scale
 * @property {string} name
 * @property {number[][]} values  [side][word]
 * @property {(value: number) => string} label
 * @property {(value: number) => string} shade
 * @property {number[]} stops
 * @property {string} unit
 */

// Fixed, so that even attention looks even and a trifle looks like one.
export const FULL_ATTENTION = 8;
export const FULL_MATCH = 0.05;
const ALMOST_EVEN = 1.5;

/**
 * A shading that is known only for the pointed reviews gives way to the cell's own.
 * @param {Scene} scene
 * @param {string} name
 * @param {Cell} cell
 * @param {Match} found
 * @param {boolean} pointed
 * @returns {Scale}
 */
export function scaleOf(scene, name, cell, found, pointed) {
  const { accent, up, down } = scene.colours;
  const { label, values } = scene.shadings[name];
  if (pointed && values) {
    const full = 5 * scene.noticeable;
    return {
      name: label,
      values: cell.map((place, side) => values[`${side}-${place}`] ?? []),
      label: (stars) => signed(stars),
      shade: (stars) => tint(stars < 0 ? down : up, Math.abs(stars) / full),
      stops: [-full, full],
      unit: "stars",
    };
  }
  const own = { name: Object.values(scene.shadings)[0].label, values: found.values };
  if (!found.shares) {
    const stops = [FULL_MATCH / 5, FULL_MATCH];
    const unit = "(a repeated word counts once)";
    return {
      ...own,
      label: (value) => plain(value, 3),
      shade: (value) => tint(accent, value / FULL_MATCH),
      stops,
      unit,
    };
  }
  return {
    ...own,
    label: (times) => `${times.toFixed(1)}×`,
    shade: (times) => tint(accent, Math.log(times) / Math.log(FULL_ATTENTION)),
    stops: [2, FULL_ATTENTION],
    unit: "an even share of attention",
  };
}

/**
 * @param {Element} parent
 * @param {Scale} scale
 */
export function drawScale(parent, scale) {
  for (const stop of scale.stops) mark(parent, scale.shade(stop), scale.label(stop));
  add(parent, "span", scale.unit);
}

/** @param {Review} review */
export const wordsOf = (review) => review.pieces.filter((_, place) => place % 2);

/**
 * @param {HTMLElement} text
 * @param {Review} review
 * @param {string | null} quote
 * @returns {HTMLElement[]}  Its words.
 */
function drawText(text, review, quote) {
  const whole = review.pieces.join("") + review.unread;
  const first = quote ? whole.indexOf(quote) : -1;
  const last = first < 0 ? -1 : first + (quote ?? "").length;
  /** @type {HTMLElement[]} */
  const spans = [];
  let done = 0;
  for (const [place, piece] of review.pieces.entries()) {
    const [from, to] = [first - done, last - done].map((edge) => Math.max(edge, 0));
    if (place % 2) {
      spans.push(add(text, from < piece.length && to > 0 ? "span.word.quoted" : "span.word", piece));
    } else if (from < piece.length && to > 0) {
      text.append(piece.slice(0, from));
      add(text, "span.quoted", piece.slice(from, to));
      text.append(piece.slice(to));
    } else {
      text.append(piece);
    }
    done += piece.length;
  }
  if (review.unread) {
    add(text, "span.cut", "✂ the model stops reading here");
    add(text, "span.quiet", review.unread);
  }
  return spans;
}

/**
 * The three words that count most. Stars are added up over a word's uses, as in the waterfall.
 * @param {Review} review
 * @param {number[]} values
 * @param {Scale} scale
 */
function summary(review, values, scale) {
  const attention = scale.stops[1] === FULL_ATTENTION;
  if (attention && Math.max(...values) < ALMOST_EVEN) return "almost even.";
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const [place, word] of wordsOf(review).entries()) {
    const [before, value] = [totals.get(word.toLowerCase()) ?? 0, values[place] ?? 0];
    totals.set(word.toLowerCase(), scale.stops[0] < 0 ? before + value : Math.max(before, value));
  }
  const entries = [...totals].filter(
    ([word, value]) => /\P{P}/u.test(word) && Math.abs(value) > (attention ? 1 : 0.0005),
  );
  const top = descending(entries.map(([, value]) => Math.abs(value))).slice(0, 3);
  const listed = top.map((place) => `${clipped(entries[place][0], 20)} ${scale.label(entries[place][1])}`);
  return listed.join(" · ") || "no word of this review stands out.";
}

/**
 * @param {Element} parent
 * @param {Scene} scene
 * @param {number} side
 * @param {number} place
 * @param {Scale[]} scales  The text is drawn once for each.
 * @param {boolean} own  Whether the picks are those behind the answer, for which alone its share is known.
 * @returns {HTMLElement[][]}  [scale][word]
 */
export function drawCard(parent, scene, side, place, scales, own) {
  const review = scene.reviews[side][place];
  const card = add(parent, "section.card");
  card.style.borderColor = scene.colours.sides[side];
  const heading = add(card, "header");
  add(heading, "bdi.title", review?.title ?? `No review ${side ? "of the item" : "by the user"} is read`);
  if (!review) return [];
  add(heading, "span.quiet", review.detail);
  add(card, "div.adds", own ? review.adds : "").title = review.adds;
  const columns = add(card, "div.texts");
  return scales.map((scale) => {
    const column = add(columns, "div");
    const text = add(column, "p.text");
    text.dir = "auto";
    const spans = drawText(text, review, scene.answer.cell[side] === place ? scene.answer.quotes[side] : null);
    const values = scale.values[side];
    for (const [word, span] of spans.entries()) {
      span.style.background = scale.shade(values[word] ?? 0);
      span.classList.toggle("lowers", values[word] < scale.stops[0] / 20 && scale.stops[0] < 0);
      span.tabIndex = word ? -1 : 0;
    }
    add(column, "footer.quiet", `${scale.name}: ${summary(review, values, scale)}`);
    return spans;
  });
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
