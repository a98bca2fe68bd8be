// The one note that says what is under the mouse or the focus. A screen reader is told it too.

import { placeBeside } from "./controls.js";
import { add } from "./dom.js";

/** @param {Element} inside */
function tipOf(inside) {
  const root = inside.closest(".mpcn-view") ?? inside;
  const tip = /** @type {HTMLElement} */ (root.querySelector(":scope > .tip") ?? add(root, "div.tip"));
  tip.role = "status";
  return tip;
}

/** @type {(inside: Element, text: string, beside: DOMRect) => void} */
export function showTip(inside, text, beside) {
  const tip = tipOf(inside);
  tip.textContent = text;
  tip.style.maxWidth = "";
  placeBeside(tip, beside, 10);
}

/** In place of an element, so that it covers nothing else. @type {(inside: Element, text: string, over: Element) => void} */
export function showTipOver(inside, text, over) {
  const tip = tipOf(inside);
  const { left, top, width } = over.getBoundingClientRect();
  tip.textContent = text;
  Object.assign(tip.style, { left: `${left}px`, top: `${Math.max(top - 2, 60)}px`, maxWidth: `${width}px` });
}

/** @param {Element} inside */
export const hideTip = (inside) => tipOf(inside).replaceChildren();
