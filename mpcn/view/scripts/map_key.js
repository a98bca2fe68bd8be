// The map's key: how the shown pointer picks, what the bars are made of, and which part of them decided.

import { add, mark, signed } from "./dom.js";
import { deciderOf, headOf, LUCK, openTo } from "./logits.js";
import { colouring } from "./map.js";

/** @import { Scene, State } from "./types.js" */

/** How the shown pointer came by its pick. @type {(scene: Scene, state: State) => string} */
function ruleOf(scene, state) {
  const name = `Pointer ${state.pointer + 1}`;
  if (scene.forced[state.pointer]) return `${name} is forced, whatever the bars say.`;
  const bothSides = scene.gumbel.length > 1;
  const best = scene.run.temperature > 0 ? "farthest tick" : "longest bar";
  const hasDots = !bothSides || headOf(scene, state.pointer).maxima;
  const dots = hasDots ? ` A dot is ${bothSides ? "each one's best cell" : "the review shown"}.` : "";
  const open = openTo(scene, state, 0);
  if (open.filter(Boolean).length === 1) {
    return `${name} takes the only free row${bothSides ? `, and the free column with the ${best}` : ""}.${dots}`;
  }
  const free = open.includes(false) ? "free " : "";
  return `${name} picks the ${free}row${bothSides ? " and column" : ""} with the ${best}.${dots}`;
}

/**
 * What the bars are made of, and which part of them decided the shown pointer's row and column.
 * @param {Element} parent
 * @param {Scene} scene
 * @param {State} state
 */
export function drawMapKey(parent, scene, state) {
  const { colours, about } = scene;
  const deciders = [...scene.gumbel.keys()].map((side) => deciderOf(scene, state, side));
  const terms = Object.keys(headOf(scene, state.pointer).terms[0]);
  const noisy = scene.run.temperature > 0;
  parent.replaceChildren();
  if (state.effect && scene.effects) {
    const [low, high] = colouring(scene, state).ends;
    const paint = `linear-gradient(to right, ${colours.down}, transparent, ${colours.up})`;
    mark(parent, paint, `${signed(low)} to ${signed(high)}`, ".wide");
  }
  add(parent, "span.rule", ruleOf(scene, state));
  for (const [place, term] of [...terms, ...(noisy ? [LUCK] : [])].entries()) {
    const decided = ["the row", "the column"].filter((_, side) => deciders[side] === term);
    const meaning = about.plain_terms[term] ?? term;
    mark(parent, term === LUCK ? "currentColor" : colours.parts[place], meaning, term === LUCK ? ".thin" : "");
    const entry = /** @type {HTMLElement} */ (parent.lastElementChild);
    entry.title = term === LUCK ? "Gumbel noise, times the temperature" : `${term}: a term of each review's logit`;
    if (decided.length && (terms.length > 1 || noisy))
      add(entry, "b", ` (decided ${decided.length > 1 ? "both" : decided[0]})`);
  }
}
