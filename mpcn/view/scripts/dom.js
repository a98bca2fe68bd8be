// Elements and numbers. Users' text only ever goes through textContent.

/**
 * @param {Element} parent
 * @param {string} tag  With any classes, as in "div.card.quiet".
 */
export function add(parent, tag, text = "") {
  const [name, ...classes] = tag.split(".");
  const element = parent.appendChild(document.createElement(name));
  if (classes.length) element.className = classes.join(" ");
  if (text) element.textContent = text;
  return element;
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function shape(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const name in attributes) element.setAttribute(name, String(attributes[name]));
  if (text) element.textContent = text;
  return element;
}

/**
 * Where a slanted label starts. Firefox loses a text that opens with a direction mark unless it has an x and a y.
 * @type {(x: number, y: number, angle: number) => Record<string, string | number>}
 */
export const slanted = (x, y, angle) => ({ x, y, transform: `rotate(${angle} ${x} ${y})` });

/**
 * A sample of a colour, and what it means.
 * @param {Element} parent
 * @param {string} paint
 * @param {string} meaning
 */
export function mark(parent, paint, meaning, kind = "") {
  const entry = add(parent, "span");
  add(entry, `i.swatch${kind}`).style.setProperty("--paint", paint);
  entry.append(meaning);
}

/** @param {number} value */
export const plain = (value, digits = 2) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");

/** @param {number} value */
export const signed = (value, digits = 2) => plain(value, digits).replace(/^(?!−)/, "+");

/** @param {number} value */
export const within = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));

export const CLEAR = "transparent";

/**
 * @param {string} colour  Such as #7a68dd.
 * @param {number} strength  From 0 to 1.
 */
export function tint(colour, strength) {
  const opacity = Math.round(0.7 * 255 * within(strength));
  return opacity ? colour + opacity.toString(16).padStart(2, "0") : CLEAR;
}

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The places of the values, largest first. @param {number[]} values */
export const descending = (values) => [...values.keys()].sort((one, other) => values[other] - values[one]);

/** @param {number[]} values */
export function softmax(values) {
  const top = Math.max(...values);
  const powers = values.map((value) => Math.exp(value - top));
  const total = sum(powers);
  return powers.map((power) => power / total);
}

/** Keeps a change of direction in a user's text from reaching the next words. @param {string} text */
export const isolated = (text) => `\u2068${text}\u2069`;

/**
 * Cut between whole characters.
 * @param {string} text
 * @param {number} most
 */
export function clipped(text, most) {
  const hard = text.length > most && /[^ -~]/.test(text);
  if (hard) segmenter ??= Intl.Segmenter && new Intl.Segmenter();
  const characters =
    hard && segmenter ? Array.from(segmenter.segment(text.slice(0, 8 * most)), ({ segment }) => segment) : [...text];
  return isolated(characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text);
}

/** Made when it is first needed, and an older browser has none. @type {Intl.Segmenter | undefined} */
let segmenter;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** For text: the colour leans towards the page's ink, so that it can be read on light and on dark. @param {string} colour */
export const inked = (colour) => `color-mix(in srgb, ${colour} 68%, var(--ink))`;
