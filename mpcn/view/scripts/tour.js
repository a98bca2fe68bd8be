// A short walk through the real picture.

import { button, placeBeside } from "./controls.js";
import { add, isolated } from "./dom.js";

/** @import { Scene } from "./types.js" */

/**
 * Each stop's part of the page, and what is said of it.
 * @param {Scene} scene
 * @returns {[string, string][]}
 */
function stopsOf({ names, about, forced }) {
  const [user, item] = names.map(isolated);
  const rating = about.unit === "stars";
  const picks = rating ? "one row and one column" : "one row";
  const words = rating
    ? "Attention gives some words more weight than others. That is where the model looked, which is not always what moved the rating: the foot of each review says what all the words that were read add."
    : "The foot of the user's review lists what leads from it to this item.";
  return [
    [
      ".stage-1",
      `Each row is a review that ${user} wrote, and each column a review of ${item}. Point at any cell to read its two reviews.`,
    ],
    [
      ".stage-1 .key",
      `The bars beside the map score each review. A pointer picks ${picks} by the longest bar, and this model has ${forced.length}. Their numbers mark the picks.`,
    ],
    [".stage-2", `These are the reviews that the pointer picked. ${words}`],
    [
      ".stage-3",
      `These rows add up to the ${about.noun}. A line into a row starts at its cause, and is as thick as its effect. A row with no line does not come from these two reviews.`,
    ],
    [
      ".heat",
      "Raise the temperature, and the pointers pick more and more at random. If the result hardly moves, the picks did not decide it.",
    ],
  ];
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {HTMLElement} opener  It gets the focus back.
 */
export function startTour(root, scene, opener) {
  const stops = stopsOf(scene);
  const note = add(root, "div.menu.tour");
  Object.assign(note, { popover: "auto", role: "dialog", ariaLabel: "Tour" });
  const unmark = () => root.querySelector(".toured")?.classList.remove("toured");
  note.addEventListener("toggle", ({ newState }) => {
    if (newState === "open") return;
    unmark();
    note.remove();
    opener.focus({ preventScroll: true });
  });
  note.showPopover();

  /** @param {number} place */
  function visit(place) {
    const [selector, said] = stops[place];
    const part = /** @type {HTMLElement} */ (root.querySelector(selector));
    unmark();
    part.classList.add("toured");
    part.scrollIntoView({ block: "nearest" });
    note.replaceChildren();
    add(note, "p", said).role = "status";
    const bar = add(note, "div.controls");
    add(bar, "span.quiet", `${place + 1} of ${stops.length}`);
    if (place) button(bar, "Back", () => visit(place - 1));
    const last = place === stops.length - 1;
    const next = button(bar, last ? "Done" : "Next", () => (last ? note.hidePopover() : visit(place + 1)), ".primary");

    // Beside a tall part, so that the note covers none of it.
    const box = part.getBoundingClientRect();
    const x = [box.right + 16, box.left - note.offsetWidth - 16].find(
      (left) => left > 0 && left + note.offsetWidth < innerWidth,
    );
    const tall = box.height > 200;
    if (tall && x) placeBeside(note, new DOMRect(x, box.top + 60, 0, 0));
    else placeBeside(note, tall ? new DOMRect(box.left, innerHeight, 0, 0) : box, 14);
    next.focus({ preventScroll: true });
  }
  visit(0);
}
