// One pair's map at several temperatures, side by side, with the reviews that the pointer takes at each.

import { add, shape } from "./dom.js";
import { drawControls, TWO_COLUMNS } from "./explorer.js";
import { drawMap, drawMapKey } from "./map.js";

/** @import { Scene, Send, State } from "./types.js" */

/**
 * Every map under its heading, as one picture on white.
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {string} format
 */
async function saveMaps(root, scene, format) {
  const sheet = shape(document.createElement("div"), "svg", { color: "black", "font-family": "sans-serif" });
  const paper = shape(sheet, "rect", { width: "100%", height: "100%", fill: "white" });
  shape(sheet, "text", { x: 10, y: 18, "font-size": 13 }, scene.caption);
  let [x, height] = [10, 0];
  for (const panel of root.querySelectorAll(".panel:has(.map)")) {
    const map = /** @type {SVGElement} */ (panel.querySelector(".map"));
    shape(
      sheet,
      "text",
      { x, y: 42, "font-size": 13, "font-weight": 700 },
      panel.querySelector("h3")?.textContent ?? "",
    );
    shape(sheet, "g", { transform: `translate(${x},50)` }).append(map.cloneNode(true));
    x += map.clientWidth + 10;
    height = Math.max(height, map.clientHeight + 60);
  }
  for (const element of [sheet, paper])
    for (const [name, size] of Object.entries({ width: x, height })) element.setAttribute(name, String(size));
  let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(sheet).toWellFormed())}`;
  if (format === "png") {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 3 * x, height: 3 * height });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `temperatures.${format}` }).click();
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {Send | null} send
 * @param {number} width
 * @param {number[]} beside  Stops.
 */
export function drawTemperatures(root, scene, state, send, width, beside) {
  const bar = add(root, "div.controls");
  const wide = width >= TWO_COLUMNS;
  const panes = add(root, wide ? "div.panes.wide" : "div.panes");
  const [live, small] = [add(panes, "div.live"), add(panes, "div.beside")];
  const [key, picked] = [add(root, "div.key"), add(root, "div.picked")];
  const mapped = scene.reviews.every((own) => own.length);
  const across = beside.length > 4 && wide ? 3 : 2;
  small.style.gridTemplateColumns = `repeat(${across}, 1fr)`;

  /** @type {(parent: HTMLElement, stop: number, size: number, labelled: boolean) => void} */
  function panel(parent, stop, size, labelled) {
    const { temperature, score } = scene.stops[stop];
    const box = add(parent, "div.panel");
    add(box, "h3", `T = ${temperature} · ${scene.about.title} ${score}`);
    if (mapped) drawMap(box, scene, { ...state, stop }, size, labelled);
  }

  let drawn = -1;
  function draw() {
    live.replaceChildren();
    panel(live, state.stop, wide ? 0.57 * width - 8 : width, true);
    if (drawn === state.pointer) return;
    drawn = state.pointer;
    small.replaceChildren();
    picked.replaceChildren();
    const first = scene.stops[beside[0]];
    for (const stop of beside) {
      panel(small, stop, (wide ? 0.43 * width - 8 : width) / across - 10, false);
      const column = add(picked, "div");
      add(column, "h3", `What pointer ${state.pointer + 1} takes at T = ${scene.stops[stop].temperature}`);
      for (const [side, picks] of scene.stops[stop].picks.entries()) {
        const review = scene.reviews[side][picks[state.pointer]];
        if (!review) continue;
        const card = add(column, "section.card");
        card.style.borderColor = scene.colours.sides[side];
        const changed = picks[state.pointer] === first.picks[side][state.pointer] ? "" : " · changed";
        add(card, "bdi.title", review.title);
        add(card, "div.quiet", review.detail + changed);
        Object.assign(add(card, "p.text", review.pieces.join("") + review.unread), { dir: "auto", tabIndex: 0 });
      }
    }
    if (mapped) drawMapKey(key, scene, state);
  }

  drawControls(bar, scene, state, send, draw);
  for (const format of mapped ? ["svg", "png"] : []) {
    add(bar, "button.save", `↓ ${format.toUpperCase()}`).onclick = () => saveMaps(root, scene, format);
  }
  draw();
}
