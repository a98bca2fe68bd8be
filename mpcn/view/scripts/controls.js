// Buttons, menus and dialogs.

import { add, within } from "./dom.js";

/**
 * @param {Element} parent
 * @param {string} label
 * @param {() => void} press
 */
export function button(parent, label, press, kind = "") {
  const element = /** @type {HTMLButtonElement} */ (add(parent, `button${kind}`, label));
  element.type = "button";
  element.onclick = press;
  return element;
}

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
  /** @param {number} chosen */
  const press = (chosen) => {
    for (const [index, one] of buttons.entries()) one.ariaPressed = String(index === chosen);
  };
  const buttons = labels.map((label, index) => {
    const one = button(group, label, () => {
      press(index);
      choose(index);
    });
    one.dataset.focus = `${name}-${index}`;
    return one;
  });
  press(pressed);
  return press;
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
 * @param {Element} parent
 * @param {string} name
 * @param {[string, string][]} options  Values and labels.
 * @param {string} value
 */
export function select(parent, name, options, value) {
  const label = add(parent, "label.field");
  add(label, "span", name);
  const box = /** @type {HTMLSelectElement} */ (add(label, "select"));
  for (const [key, text] of options) box.add(new Option(text, key));
  box.ariaLabel = name;
  box.value = value;
  return box;
}

/**
 * Put a floating element under a box, or over it if there is no room below.
 * @param {HTMLElement} floating
 * @param {DOMRect} box
 */
export function placeBeside(floating, box, gap = 6) {
  const { offsetWidth, offsetHeight } = floating;
  const below = box.bottom + gap + offsetHeight < innerHeight;
  floating.style.left = `${within(box.left, 8, Math.max(8, innerWidth - offsetWidth - 8))}px`;
  floating.style.top = `${Math.max(8, below ? box.bottom + gap : box.top - gap - offsetHeight)}px`;
}

/**
 * A button that opens a panel, which is filled anew each time.
 * @param {Element} parent
 * @param {string} label
 * @param {(panel: HTMLElement) => void | Promise<void>} fill
 */
export function menu(parent, label, fill, kind = "") {
  const opener = /** @type {HTMLButtonElement} */ (add(parent, `button.opener${kind}`, label));
  const panel = add(parent, "div.menu");
  panel.popover = "auto";
  opener.popoverTargetElement = panel;
  panel.addEventListener("toggle", async ({ newState }) => {
    panel.replaceChildren();
    if (newState !== "open") return;
    const filling = fill(panel);
    placeBeside(panel, opener.getBoundingClientRect());
    await filling;
    placeBeside(panel, opener.getBoundingClientRect());
  });
  return opener;
}

/**
 * @param {HTMLElement} root
 * @param {string} title
 * @returns {HTMLElement}  Its body.
 */
export function dialog(root, title) {
  const box = /** @type {HTMLDialogElement} */ (add(root, "dialog"));
  box.ariaLabel = title;
  const header = add(box, "header");
  add(header, "h2", title);
  button(header, "Close", () => box.close());
  box.onclose = () => box.remove();
  box.onclick = ({ target }) => target === box && box.close();
  const body = add(box, "div.body");
  body.tabIndex = 0;
  box.showModal();
  return body;
}

/**
 * A button that fetches a file, and says beside itself why it could not.
 * @type {(parent: HTMLElement, label: string, save: () => Promise<void>, fault: HTMLElement) => void}
 */
export function savingButton(parent, label, save, fault) {
  const saving = button(parent, label, async () => {
    saving.ariaBusy = "true";
    fault.replaceChildren();
    await save().catch((error) => {
      add(fault, "p.fault", error.message).role = "alert";
    });
    saving.ariaBusy = "false";
  });
}

/**
 * A button for each format of a figure.
 * @param {HTMLElement} parent
 * @param {string | (() => string)} figure  Its name.
 * @param {(file: string) => Promise<void>} save
 */
export function drawSaving(parent, figure, save) {
  const forms = add(parent, "div.controls");
  const fault = add(parent, "div");
  const named = () => (typeof figure === "string" ? figure : figure());
  for (const suffix of ["svg", "png", "pdf"]) {
    savingButton(forms, suffix.toUpperCase(), () => save(`${named()}.${suffix}`), fault);
  }
}
