// A redrawn picture moves briefly from what it was. It is whole from its first frame.

const TIMING = { duration: 220, easing: "ease-out" };

/**
 * Elements with the same `data-move` slide from their old places, and the lines grow clear.
 * @param {HTMLElement} root
 * @param {() => void} redraw
 */
export function moving(root, redraw) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches || !root.firstChild) return redraw();
  const placesNow = () =>
    new Map(
      [...root.querySelectorAll("[data-move]")].map((element) => [
        element.getAttribute("data-move"),
        { element, box: element.getBoundingClientRect() },
      ]),
    );
  const before = placesNow();
  redraw();
  for (const [name, { element, box }] of placesNow()) {
    const old = before.get(name)?.box;
    if (!old) continue;
    const shift = `translate(${old.left - box.left}px, ${old.top - box.top}px)`;
    element.animate({ transform: [shift, "none"] }, TIMING);
  }
  for (const element of root.querySelectorAll(".wires, .reading")) element.animate({ opacity: [0.45, 1] }, TIMING);
}
