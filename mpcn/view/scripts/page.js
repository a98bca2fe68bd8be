// What every page of one picture has: the question, the answer, a place for faults, and a picture that fits its room.

import { button } from "./controls.js";
import { add } from "./dom.js";
import { drawHeading } from "./heading.js";
import { measurer } from "./labels.js";
import { startNavigator } from "./navigator.js";
import { hideTip } from "./tip.js";

/** @import { Host } from "./navigator.js" */
/** @import { Loadable, Size } from "./types.js" */

/**
 * @typedef {object} Painter
 * @property {(size: Size, more: boolean) => void} picture  `more` says that further changes are waiting.
 * @property {() => void} answer  Drawn first, since it takes from the picture's room.
 * @property {() => Size} room
 */

export const THREE_COLUMNS = 1000; // px; a narrower picture is stacked
const SENTENCE_SIZES = [17, 16, 15]; // px

/** The window's height below the top of this element, however far its page is scrolled. @param {HTMLElement} element */
export function heightBelow(element) {
  let top = element.getBoundingClientRect().top;
  for (let parent = element.parentElement; parent; parent = parent.parentElement) top += parent.scrollTop;
  return Math.floor(innerHeight - top);
}

/**
 * Draw a picture again whenever its room is no longer the one that it was drawn for.
 * @param {HTMLElement} root
 * @param {() => Size} room
 * @param {() => void} repaint
 * @returns {() => Size}  Measures the room, and notes that the picture is drawn for it.
 */
export function watchRoom(root, room, repaint) {
  let drawnFor = "";
  function check() {
    if (!root.isConnected) return removeEventListener("resize", check);
    if (matchMedia("print").matches) return; // on paper the picture is scaled
    if (drawnFor && root.clientWidth && JSON.stringify(room()) !== drawnFor) repaint();
  }
  // Its surroundings are watched too, since a line that appears above it takes from its height.
  const watching = new ResizeObserver(() => requestAnimationFrame(check));
  for (const box of [root, root.closest("[data-testid=stMainBlockContainer]") ?? root]) watching.observe(box);
  addEventListener("resize", check);
  return () => {
    const size = room();
    drawnFor = JSON.stringify(size);
    return size;
  };
}

/** On one line if any size allows, so that the picture keeps its place. @type {(root: HTMLElement, text: string) => void} */
export function drawSentence(root, text) {
  const measure = measurer(root);
  const size = SENTENCE_SIZES.find((size) => measure(text, size) < 0.98 * root.clientWidth) ?? SENTENCE_SIZES[1];
  add(root, "p.sentence", text).style.fontSize = `${size}px`;
}

/** @type {(parent: HTMLElement, free: () => void) => void} */
export function drawUndoForcing(parent, free) {
  button(parent, "Undo forcing", free, ".plain.inviting").dataset.focus = "undo";
}

/**
 * Give the focus to what replaces the focused element, or else to the map.
 * @param {HTMLElement} root
 * @param {() => void} redraw
 */
export function keepingFocus(root, redraw) {
  const focused = root.querySelector("[data-focus]:focus");
  redraw();
  if (!focused || focused.isConnected) return;
  const heirs = [focused.getAttribute("data-focus"), "map"].map((name) => root.querySelector(`[data-focus="${name}"]`));
  /** @type {HTMLElement | undefined} */ (heirs.find(Boolean))?.focus({ preventScroll: true });
}

/**
 * @template {Loadable} S
 * @param {HTMLElement} root
 * @param {Host<S>} host
 * @param {Painter} painter
 */
export function startPage(root, host, painter) {
  root.classList.add("explorer");
  const lead = add(root, "p.lead");
  const headingBox = add(root, "div");
  const answerBox = add(root, "div.answer");
  const faultBox = add(root, "div");
  answerBox.ariaLive = "polite";
  const takeRoom = watchRoom(root, painter.room, () => paint(false));

  /** @param {boolean} more */
  function paint(more) {
    keepingFocus(root, () => {
      hideTip(root);
      answerBox.replaceChildren();
      painter.answer();
      painter.picture(takeRoom(), more);
    });
  }

  /** @param {Error} error */
  function showFault(error) {
    faultBox.replaceChildren();
    add(faultBox, "p.fault", error.message).role = "alert";
  }

  const navigator = startNavigator(host, {
    paint(more) {
      faultBox.replaceChildren();
      paint(more);
    },
    report({ busy, whole }) {
      root.ariaBusy = String(busy);
      root.dataset.whole = String(whole);
    },
    fail: showFault,
  });
  const { go, expect, now } = navigator;
  const { find, examples } = host;
  const showHeading = drawHeading(headingBox, {
    go,
    expect,
    examples: examples && (() => examples(now().link)),
    find: find && ((side, query) => find(now().link, side, query)),
  });

  return { ...navigator, lead, answerBox, showHeading, showFault };
}
