// Between the two reviews: their best matched words, joined by lines.

import { add, clipped, shape, sum, within } from "./dom.js";
import { measurer } from "./labels.js";
import { bestMatches } from "./matching.js";

/** @import { Scene } from "./types.js" */
/** @import { Match } from "./matching.js" */

const MOST_LINKS = 4;
const LINK_FONT = 12.5;
const LINKS_HEIGHT = 62;
const WIDEST_GAP = 26;
const CAPTION_ROOM = 78;
const FULL_STRENGTH = 8; // at which a line is thickest

/**
 * The strongest matches whose words fit side by side.
 * @param {Match} found
 * @param {number} room
 * @param {(word: string) => number} widthOf
 */
function linksThatFit(found, room, widthOf) {
  /** By side, each spelling's place in its review. @type {Map<string, number>[]} */
  let places = [new Map(), new Map()];
  const links = [];
  for (const { cell, strength } of bestMatches(found).slice(0, MOST_LINKS)) {
    const keys = cell.map((word, side) => found.words[side][word].toLowerCase());
    const tried = places.map((own, side) => (own.has(keys[side]) ? own : new Map(own).set(keys[side], cell[side])));
    if (tried.some((own, side) => sum([...own.values()].map((word) => widthOf(found.words[side][word]))) > room)) break;
    places = tried;
    links.push({ keys, strength });
  }
  return { places, links };
}

/**
 * @param {HTMLElement} parent
 * @param {Scene} scene
 * @param {Match} found
 * @param {number} width
 * @param {string} instead  What to say, if no link should be drawn.
 * @returns {{element: Element, side: number, word: number}[]}
 */
export function drawLinks(parent, scene, found, width, instead) {
  const strip = add(parent, "div.links");
  const measure = measurer(parent);
  const room = width - CAPTION_ROOM;
  /** @param {string} word */
  const widthOf = (word) => measure(clipped(word, 20), LINK_FONT) + 12;
  const { places, links } = linksThatFit(found, room, widthOf);
  if (instead || !links.length) {
    add(strip, "span.quiet", instead || "No two words match clearly.");
    return [];
  }

  add(strip, "span.quiet.caption", "Words it matches most");
  const svg = shape(strip, "svg", { width: room, height: LINKS_HEIGHT, "font-size": LINK_FONT, role: "img" });
  svg.ariaLabel = links.map(({ keys }) => keys.join(" with ")).join(", ");
  /** @type {Record<string, number>[]} */
  const middles = [Object.create(null), Object.create(null)];
  const drawn = [];
  for (const [side, own] of places.entries()) {
    const widths = [...own.values()].map((word) => widthOf(found.words[side][word]));
    const gap = Math.min(WIDEST_GAP, (room - sum(widths)) / own.size);
    const indent = Math.max(0, (room - CAPTION_ROOM - sum(widths) - gap * own.size) / 2);
    for (const [index, [key, word]] of [...own].entries()) {
      const x = indent + sum(widths.slice(0, index)) + widths[index] / 2 + gap * (index + 0.5);
      middles[side][key] = x;
      const at = { x, y: side ? LINKS_HEIGHT - 5 : 13, "text-anchor": "middle", class: `ink-${side}` };
      drawn.push({ element: shape(svg, "text", at, clipped(found.words[side][word], 20)), side, word });
    }
  }
  for (const { keys, strength } of links) {
    const [from, to] = keys.map((key, side) => middles[side][key]);
    const [top, foot] = [17, LINKS_HEIGHT - 18];
    const d = `M${from},${top}C${from},${foot - 4} ${to},${top + 4} ${to},${foot}`;
    const thickness = 0.8 + 1.8 * within(Math.log(strength) / Math.log(FULL_STRENGTH));
    shape(svg, "path", { d, fill: "none", stroke: scene.colours.accent, "stroke-width": thickness, opacity: 0.7 });
  }
  return drawn;
}
