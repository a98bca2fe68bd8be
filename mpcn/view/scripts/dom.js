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
 * Buttons of which one is pressed.
 * @param {Element} parent
 * @param {string} name
 * @param {string[]} labels
 * @param {number} pressed
 * @param {(index: number) => void} choose
 */
export function switcher(parent, name, labels, pressed, choose) {
  const group = add(parent, "span.switch");
  group.role = "group";
  group.ariaLabel = name;
  const buttons = labels.map((label) => add(group, "button", label));
  /** @param {number} chosen */
  const press = (chosen) => {
    for (const [index, button] of buttons.entries()) button.ariaPressed = String(index === chosen);
  };
  for (const [index, button] of buttons.entries()) {
    button.onclick = () => {
      press(index);
      choose(index);
    };
  }
  press(pressed);
}

/**
 * @param {Element} parent
 * @param {string} name
 * @param {number} stops
 * @param {number} start
 * @param {(stop: number) => void} move
 */
export function slider(parent, name, stops, start, move) {
  const input = /** @type {HTMLInputElement} */ (add(parent, "input"));
  Object.assign(input, { type: "range", max: stops - 1, value: start, ariaLabel: name });
  input.oninput = () => move(Number(input.value));
  return input;
}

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

/**
 * @param {string} colour
 * @param {number} strength  From 0 to 1.
 */
export const tint = (colour, strength) => `color-mix(in srgb, ${colour} ${70 * within(strength)}%, transparent)`;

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

/**
 * Cut between whole characters, and keep a change of direction from reaching the next words.
 * @param {string} text
 * @param {number} most
 */
export function clipped(text, most) {
  const hard = text.length > most && /[^ -~]/.test(text);
  if (hard) segmenter ??= Intl.Segmenter && new Intl.Segmenter();
  const characters =
    hard && segmenter ? Array.from(segmenter.segment(text.slice(0, 8 * most)), ({ segment }) => segment) : [...text];
  return `\u2068${characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text}\u2069`;
}

/** Made when it is first needed, and an older browser has none. @type {Intl.Segmenter | undefined} */
let segmenter;
