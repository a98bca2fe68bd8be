// One cell read closely: its two reviews and the links between them, joined by the word under the mouse or the keys.

import { drawCard, scrollToBest, UNREAD } from "./cards.js";
import { add, clipped, plain, sum } from "./dom.js";
import { drawLinks } from "./links.js";
import { match, partnersOf } from "./matching.js";
import { effectsOf, scalesOf } from "./shading.js";
import { hideTip, showTip } from "./tip.js";

/** @import { Cell, Scene, State } from "./types.js" */
/** @import { Match } from "./matching.js" */
/** @import { Scale } from "./shading.js" */

const TEXT_SIZES = [14.5, 13.75, 13, 12.25]; // px
const USUAL_SIZE = 13.25;
// As in view.css: a line's height, a card's margins, and the height of all but the two texts.
const [LEADING, CARD_MARGINS, AROUND_TEXTS] = [1.38, 26, 186];
/** @type {Record<string, number>} */
const WORD_KEYS = { ArrowRight: 1, ArrowLeft: -1 };

/**
 * Links between shared words would pass for a cause, so they are drawn only where words carry some of the score.
 * @param {Scene} scene
 * @param {Cell} cell
 * @param {Match} found
 */
function insteadOfLinks(scene, cell, found) {
  if (found.words.some((own) => !own.length))
    return found.shares ? "There are no two reviews to match." : "They share no word that counts.";
  if (found.shares) return "";
  const byWords = effectsOf(scene, 0, cell[0]).filter(({ via }) => ["words", "similar reviews"].includes(via));
  const idle = byWords.length && byWords.every(({ value }) => value < scene.noticeable);
  return idle ? "The words of these reviews do not raise this score." : "";
}

/**
 * @param {Match} found
 * @param {Scale[]} scales
 * @param {number} side
 * @param {number} word
 */
function describeWord(found, scales, side, word) {
  const { words, affinity } = found;
  const numbers = scales.map((scale) => `${scale.name.toLowerCase()} ${scale.label(scale.values[side][word])}`);
  const matched = (affinity ? partnersOf(found, side, word) : []).map((other) => {
    const value = side ? affinity?.[other][word] : affinity?.[word][other];
    return `${clipped(words[1 - side][other], 20)} (affinity ${plain(value ?? 0)})`;
  });
  const matches = matched.length ? ` It matches ${matched.join(", ")}.` : "";
  return `“${clipped(words[side][word], 24)}”: ${numbers.join(", ")}.${matches}`;
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {Cell} cell
 * @param {number} width
 */
export function drawReading(root, scene, state, cell, width) {
  const found = match(scene, state.pointer, cell);
  const scales = scalesOf(scene, state, cell, found);
  root.replaceChildren();
  const ours = drawCard(root, scene, 0, cell[0], scales);
  const linked = drawLinks(root, scene, found, width, insteadOfLinks(scene, cell, found));
  const spans = [ours, drawCard(root, scene, 1, cell[1], scales)];

  function release() {
    for (const span of root.querySelectorAll(".matched, .held")) span.classList.remove("matched", "held");
    hideTip(root);
  }

  /** @type {(side: number, word: number, element: Element) => void} */
  function hold(side, word, element) {
    release();
    for (const own of spans[side]) own[word].classList.add("held");
    for (const own of spans[1 - side]) {
      for (const other of partnersOf(found, side, word)) own[other].classList.add("matched");
    }
    showTip(root, describeWord(found, scales, side, word), element.getBoundingClientRect());
  }

  for (const [side, copies] of spans.entries()) {
    for (const own of copies) {
      for (const [word, span] of own.entries()) {
        span.onmouseenter = span.onfocus = () => hold(side, word, span);
        span.onmouseleave = span.onblur = release;
        span.onkeydown = ({ key }) => {
          const next = own[word + WORD_KEYS[key]];
          if (!next) return;
          next.tabIndex = -1;
          next.focus();
          own[0].tabIndex = 0;
        };
      }
    }
  }
  for (const { element, side, word } of linked) {
    element.addEventListener("mouseenter", () => hold(side, word, element));
    element.addEventListener("mouseleave", release);
  }
  requestAnimationFrame(() => {
    for (const [side, copies] of spans.entries()) {
      for (const [copy, own] of copies.entries()) scrollToBest(own, scales[copy].values[side]);
    }
  });
  return scales;
}

/** The reviews of the shown pointer, outside the picture. @type {(root: HTMLElement, scene: Scene, state: State, width: number) => void} */
export function drawPickedReviews(root, scene, state, width) {
  drawReading(add(root, "div.reading"), scene, state, scene.run.cells[state.pointer], width);
}

/**
 * The largest type in which all that the model read of both reviews is in view. Laying each size out would be slow.
 * @param {Scene} scene
 * @param {Cell} cell
 * @param {(text: string, size: number) => number} measure
 * @param {number} width
 * @param {number} height
 */
export function textSizeFor(scene, cell, measure, width, height) {
  if (scene.words.kind !== "attention") return USUAL_SIZE; // whole reviews, which scroll at any size
  const texts = cell.flatMap((place, side) => scene.reviews[side][place]?.text ?? []);
  const paragraphs = texts.flatMap(({ pieces, unread }) => `${pieces.join("")}${unread && UNREAD}`.split(/\s*\n\s*/));
  const lengths = paragraphs.map((paragraph) => measure(paragraph, 1));
  /** @param {number} size */
  const linesAt = (size) => sum(lengths.map((length) => Math.ceil((length * size) / (width - CARD_MARGINS))));
  const fitting = TEXT_SIZES.find((size) => linesAt(size) * size * LEADING <= height - AROUND_TEXTS);
  return fitting ?? TEXT_SIZES[TEXT_SIZES.length - 1];
}
