// One cell read closely: its two reviews and its word map, linked by the word under the mouse or the keys.

import { drawCard, drawScale, scaleOf, scrollToBest, wordsOf } from "./cards.js";
import { add, clipped, plain } from "./dom.js";
import { match } from "./matching.js";
import { drawWordMap } from "./word_map.js";

/** @import { Cell, Scene, State } from "./types.js" */
/** @import { Spot } from "./word_map.js" */

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {Cell} cell
 * @param {number} width  Of the word map; 0 for none.
 * @returns {boolean}  Whether every shading is known for this cell.
 */
export function drawReading(root, scene, state, cell, width) {
  const found = match(scene, state.pointer, cell);
  const same = String(scene.stops[state.stop].picks) === String(scene.stops[scene.own].picks);
  const pointed = same && String(cell) === String(scene.stops[scene.own].cells[state.pointer]);
  const all = state.shade.map((name) => scaleOf(scene, name, cell, found, pointed));
  const scales = all.filter((scale, place) => !place || scale.name !== all[0].name);
  root.replaceChildren();
  const spans = cell.map((place, side) => drawCard(root, scene, side, place, scales, same));
  const line = add(root, "div.key.word-line");
  line.ariaLive = "polite";
  const map = add(root, "div.word-map");

  /** @param {Spot | null} spot */
  function light(spot) {
    for (const span of root.querySelectorAll(".lit, .held")) span.classList.remove("lit", "held");
    if (width) drawWordMap(map, scene, cell, found, spot, width);
    line.replaceChildren();
    if (!spot) {
      for (const scale of scales) drawScale(line, scale);
      return;
    }
    const { side, word } = spot;
    const partners = found.partners(side, word);
    for (const own of spans[side]) own[word].classList.add("held");
    for (const own of spans[1 - side]) for (const other of partners) own[other].classList.add("lit");
    const words = cell.map((place, at) => (place < 0 ? [] : wordsOf(scene.reviews[at][place])));
    const numbers = scales.map((scale) => `${scale.name.toLowerCase()} ${scale.label(scale.values[side][word])}`);
    const { affinity } = found;
    const matched = affinity
      ? partners.map(
          (other) =>
            `${clipped(words[1 - side][other], 14)} ${plain(side ? affinity[other][word] : affinity[word][other])}`,
        )
      : [];
    const matches = matched.length ? `; matches ${matched.join(", ")}` : "";
    line.textContent = `“${clipped(words[side][word], 24)}”: ${numbers.join(", ")}${matches}.`;
  }

  for (const [side, copies] of spans.entries()) {
    for (const [copy, own] of copies.entries()) {
      for (const [word, span] of own.entries()) {
        span.onmouseenter = span.onfocus = () => light({ side, word });
        span.onmouseleave = span.onblur = () => root.querySelector(".word:focus") || light(null);
        span.onkeydown = ({ key }) => own[word + ({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? Number.NaN)]?.focus();
      }
      requestAnimationFrame(() => scrollToBest(own, scales[copy].values[side]));
    }
  }
  light(null);
  return pointed;
}
