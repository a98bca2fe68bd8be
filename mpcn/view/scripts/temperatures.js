// One pair's map at several temperatures, side by side, with the reviews that the pointer takes at each.

import { partiesOf } from "./cards.js";
import { slider, switcher } from "./controls.js";
import { add, isolated, shape } from "./dom.js";
import { TWO_COLUMNS } from "./lesson.js";
import { drawMap } from "./map.js";
import { drawMapKey } from "./map_key.js";
import { pointerLabels } from "./picture.js";

/** @import { Go, Scene, State } from "./types.js" */

/**
 * Every map under its heading, in rows, with the key, as one picture on white.
 * @param {HTMLElement} root
 * @param {string} caption
 * @param {string} format
 */
async function saveMaps(root, caption, format) {
  const sheet = shape(document.createElement("div"), "svg", { color: "black", "font-family": "sans-serif" });
  const paper = shape(sheet, "rect", { fill: "white" });
  const width = 1150;
  let [x, y, height] = [10, 62, 0];
  shape(sheet, "text", { x, y: 18, "font-size": 13 }, caption);
  for (const entry of root.querySelectorAll(".key > span")) {
    const paint = /** @type {HTMLElement} */ (entry.firstChild).style?.getPropertyValue("--paint");
    if (paint)
      shape(sheet, "rect", { x, y: 28, width: 10, height: 10, fill: paint.match(/#\w+(?=\)?$)/)?.[0] ?? "black" });
    shape(sheet, "text", { x: x + 14, y: 37, "font-size": 12 }, entry.textContent);
    x += 30 + 6.5 * entry.textContent.length;
  }
  x = 10;
  for (const map of root.querySelectorAll(".panel .map")) {
    const [heading, box] = [map.previousSibling?.textContent ?? "", map.getBoundingClientRect()];
    const room = Math.max(box.width, 7.5 * heading.length) + 10;
    if (x + room > width) [x, y] = [10, height + 14];
    shape(sheet, "text", { x, y, "font-size": 13, "font-weight": 700 }, heading);
    shape(sheet, "g", { transform: `translate(${x},${y + 8})` }).append(map.cloneNode(true));
    [x, height] = [x + room, Math.max(height, y + box.height + 18)];
  }
  for (const element of [sheet, paper])
    for (const [name, size] of Object.entries({ width, height })) element.setAttribute(name, String(size));
  let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(sheet).toWellFormed())}`;
  if (format === "png") {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 3 * width, height: 3 * height });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `temperatures.${format}` }).click();
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {Go} go
 * @param {number} width
 * @param {number[]} beside  Stops.
 */
export function drawTemperatures(root, scene, state, go, width, beside) {
  const bar = add(root, "div.controls");
  const wide = width >= TWO_COLUMNS;
  const panes = add(root, wide ? "div.panes.wide" : "div.panes");
  const [live, small] = [add(panes, "div.live"), add(panes, "div.beside")];
  const [key, picked] = [add(root, "div.key"), add(root, "div.picked")];
  const mapped = scene.reviews.every((own) => own.length);

  /** @type {(parent: HTMLElement, stop: number, size: number, labelled: boolean) => void} */
  function panel(parent, stop, size, labelled) {
    const { temperature, score } = scene.stops[stop];
    const box = add(parent, "div.panel");
    add(box, "h3", `T = ${temperature} · ${scene.about.title} ${score}`);
    if (mapped) drawMap(box, scene, { ...state, stop }, { width: size, height: labelled ? 400 : 190, labelled });
  }

  let drawn = -1;
  function draw() {
    live.replaceChildren();
    panel(live, state.stop, wide ? 0.57 * width - 8 : width, true);
    if (mapped) drawMapKey(key, scene, state);
    const { temperature, score } = scene.stops[state.stop];
    reading.textContent = `T = ${temperature}`;
    input.ariaValueText = `T = ${temperature}: the ${scene.about.noun} is ${score}`;
    if (drawn === state.pointer) return;
    drawn = state.pointer;
    small.replaceChildren();
    picked.replaceChildren();
    const first = scene.stops[beside[0]];
    for (const stop of beside) {
      panel(small, stop, (wide ? 0.43 * width - 8 : width) / 2 - 10, false);
      const column = add(picked, "div");
      add(column, "h3", `What pointer ${state.pointer + 1} takes at T = ${scene.stops[stop].temperature}`);
      for (const [side, picks] of scene.stops[stop].picks.entries()) {
        const review = scene.reviews[side][picks[state.pointer]];
        if (!review?.text) continue;
        const card = add(column, `section.card.side-${side}`);
        const changed = picks[state.pointer] === first.picks[side][state.pointer] ? "" : " · changed";
        add(card, "span.title", partiesOf(scene, side, review).map(isolated).join(" on "));
        add(card, "div.quiet", `${review.stars}★${changed}`);
        Object.assign(add(card, "p.text", review.text.pieces.join("") + review.text.unread), {
          dir: "auto",
          tabIndex: 0,
        });
      }
    }
  }

  switcher(bar, "Pointer", pointerLabels(scene), state.pointer, (pointer) => {
    state.pointer = pointer;
    draw();
    go({ pointer: `${pointer + 1}` });
  });
  const heat = add(bar, "label.heat");
  const reading = add(heat, "b");
  const input = slider(heat, "Temperature", scene.stops.length, state.stop, (stop) => {
    state.stop = stop;
    draw();
  });
  for (const format of mapped ? ["svg", "png"] : []) {
    const save = () => saveMaps(root, `${scene.caption}. Pointer ${state.pointer + 1}.`, format);
    add(bar, "button.save", `↓ ${format.toUpperCase()}`).onclick = save;
  }
  draw();
}
