// Pointing at the picture, by mouse, finger or keys.

/** @import { Cell } from "./types.js" */
/** @import { drawMap } from "./map.js" */

/**
 * @typedef {object} Looker
 * @property {Cell} own  The shown pointer's cell.
 * @property {() => Cell | null} looking
 * @property {(cell: Cell | null) => void} look
 * @property {(cell: Cell) => void} take
 * @property {((cell: Cell) => void) | null} raise  Brings the reviews into view, where the stages are stacked.
 */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/**
 * Light every element on these paths. A path is "side-place-via", where * is any and a missing part is all.
 * @param {HTMLElement} stages
 * @param {string[]} paths
 */
export function lightPaths(stages, paths) {
  const wanted = paths.map((path) => path.split("-"));
  /** @type {(own: string[], path: string[]) => boolean} */
  const meets = (own, path) => {
    // A whole side's stars are a cause of their own, and one pick's stars are another.
    if (own[1] === "*") return false;
    if (path[1] === "*") return own[2] === path[2] && (path[0] === "*" || own[0] === path[0]);
    return own.every((part, at) => at >= path.length || part === path[at]);
  };
  const broad = wanted.some((path) => path[1] === "*");
  for (const element of stages.querySelectorAll("[data-path]")) {
    const own = (element.getAttribute("data-path") ?? "").split(" ").map((path) => path.split("-"));
    const onMap = element.closest(".map");
    const lit = (onMap || !broad) && own.some((one) => wanted.some((path) => meets(one, path)));
    element.classList.toggle("lit", Boolean(lit));
  }
  stages.classList.toggle("lighting", paths.length > 0);
}

/**
 * @param {HTMLElement} frame
 * @param {ReturnType<typeof drawMap>} map
 * @param {Looker} looker
 */
export function listenToMap(frame, map, { own, look, take, raise, looking }) {
  Object.assign(frame, { tabIndex: 0, role: "application" });
  frame.dataset.focus = "map";
  frame.ariaLabel = "The map of reviews. The arrow keys move among its cells, and Enter takes one.";
  let touched = false;
  frame.onpointerdown = ({ pointerType }) => {
    touched = pointerType === "touch";
  };
  frame.onpointermove = ({ clientX, clientY, pointerType }) => {
    const cell = map.cellAt(clientX, clientY);
    if (pointerType !== "touch" && !raise && String(cell) !== String(looking())) look(cell);
  };
  frame.onpointerleave = ({ pointerType }) => pointerType === "touch" || raise || look(null);
  frame.onblur = () => raise || look(null);
  frame.onclick = ({ clientX, clientY }) => {
    const cell = map.cellAt(clientX, clientY);
    // A finger cannot hover, so its first tap only reads.
    const again = String(cell) === String(looking());
    if (cell?.every((place) => place >= 0) && (again || !(touched || raise))) return take(cell);
    look(cell);
    if (cell) raise?.(cell);
  };
  frame.onkeydown = (event) => {
    const from = /** @type {Cell} */ (
      (looking() ?? own).map((place, side) => Math.max(place < 0 ? own[side] : place, 0))
    );
    if (event.key in ARROWS) look(map.beside(from, ARROWS[event.key]));
    else if (event.key === "Enter") take(from);
    else if (event.key === "Escape") look(null);
    else return;
    event.preventDefault();
  };
}
