// Names that fit their room as whole words.

import { clipped, isolated } from "./dom.js";

const YEAR = / \(\d{4}\)$/;
// Chinese may break between any two characters.
const BREAKABLE = /\s*[^\s\p{Script=Han}]+|\s*\p{Script=Han}/gu;

/** @type {CanvasRenderingContext2D | null} */
let ruler = null;

/**
 * A way to measure text in the page's font, which this element has.
 * @param {Element} element
 * @returns {(text: string, size: number) => number}
 */
export function measurer(element) {
  // Made once, since asking for a style makes the browser work out every pending one.
  if (!ruler) {
    ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
    // Bold, since any label may be picked.
    ruler.font = `600 100px ${getComputedStyle(element).fontFamily}`;
  }
  const context = ruler;
  return (text, size) => (context.measureText(text).width * size) / 100;
}

/** @param {string} name */
export const withoutYear = (name) => name.replace(YEAR, "");

/** A film's year only takes room, unless it tells two apart. @param {string[]} names */
export function withoutYears(names) {
  const bare = names.map(withoutYear);
  return bare.map((name, place) => (bare.indexOf(name) === bare.lastIndexOf(name) ? name : names[place]));
}

/**
 * @param {string} text
 * @param {(line: string) => boolean} fits
 */
export function wrapped(text, fits) {
  const lines = [""];
  for (const word of text.match(BREAKABLE) ?? []) {
    const last = lines.length - 1;
    if (!lines[last] || fits(lines[last] + word)) lines[last] += word;
    else lines.push(word.trim());
  }
  return lines;
}

/**
 * At most this many lines. A name that is too long loses its middle, since sequels and variants differ at the end.
 * @param {string} name
 * @param {number} most
 * @param {(line: string) => boolean} fits
 */
export function fitted(name, most, fits) {
  const lines = wrapped(name, fits);
  if (lines.length > most) {
    const words = [
      ...(lines
        .splice(most - 1)
        .join(" ")
        .match(BREAKABLE) ?? []),
    ];
    const ending = ` … ${words.pop()?.trim()}`;
    while (words.length > 1 && !fits(words.join("") + ending)) words.pop();
    lines.push(words.join("") + (fits(words.join("") + ending) ? ending : "…"));
  }
  return lines.map((line) => {
    if (fits(line)) return isolated(line);
    // Only a single word that is wider than the room is ever cut.
    let length = line.length - 1;
    while (length > 3 && !fits(clipped(line, length))) length--;
    return clipped(line, length);
  });
}
