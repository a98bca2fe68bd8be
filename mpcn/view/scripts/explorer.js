// The linked view of one pair: the answer, the map, the two reviews, their words, and the waterfall.

import { add, plain, signed, slider, switcher } from "./dom.js";
import { drawMap, drawMapKey, headOf, logitsOf } from "./map.js";
import { drawReading } from "./reading.js";
import { drawWaterfall } from "./waterfall.js";

/** @import { Cell, Scene, Send, State } from "./types.js" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
export const TWO_COLUMNS = 820; // px

/**
 * The pointer switch and the temperature slider.
 * @param {HTMLElement} bar
 * @param {Scene} scene
 * @param {State} state
 * @param {Send | null} send
 * @param {() => void} changed
 */
export function drawControls(bar, scene, state, send, changed, switchBar = bar) {
  const labels = scene.forced.map((forced, pointer) => `Pointer ${pointer + 1}${forced ? "*" : ""}`);
  switcher(switchBar, "Pointer", labels, state.pointer, (pointer) => {
    state.pointer = pointer;
    changed();
    send?.("pointer", pointer + 1);
  });
  const label = add(bar, "label.heat");
  const reading = add(label, "b");
  const describe = () => {
    const { temperature, score } = scene.stops[state.stop];
    reading.textContent = `T = ${temperature}`;
    input.ariaValueText = `T = ${temperature}: the ${scene.about.noun} is ${score}`;
  };
  const input = slider(label, "Sampling temperature T", scene.stops.length, state.stop, (stop) => {
    state.stop = stop;
    describe();
    changed();
  });
  describe();
}

/**
 * @param {HTMLElement} bar
 * @param {Scene} scene
 * @param {State} state
 * @param {() => void} changed
 */
function drawShadeMenus(bar, scene, state, changed) {
  const names = Object.keys(scene.shadings);
  const menus = ["Shade words by", "Beside it"].slice(0, names.length > 1 ? 2 : 0).map((title, place) => {
    const menu = /** @type {HTMLSelectElement} */ (add(bar, "select"));
    menu.ariaLabel = title;
    if (place) menu.add(new Option("Compare with…", ""));
    for (const name of names) menu.add(new Option(scene.shadings[name].label, name));
    menu.onchange = () => {
      state.shade = menus.map(({ value }) => value).filter(Boolean);
      changed();
    };
    return menu;
  });
  /** They name the shading that is drawn, which is the first wherever the others are not known. */
  return (/** @type {boolean} */ known, /** @type {boolean} */ moved) => {
    for (const [place, menu] of menus.entries()) {
      menu.value = (known ? state.shade : names.slice(0, 1))[place] ?? "";
      menu.disabled = moved && !known;
    }
  };
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Cell} cell
 */
function describeCell(scene, state, [row, column]) {
  const { about } = scene;
  const value = headOf(scene, state.pointer).cells[row][column];
  const score = (about.unit === "stars" ? plain : signed)(scene.effects[state.pointer][row][column]);
  const heat = state.stop === scene.own ? "" : ` at T = ${scene.stops[scene.own].temperature}`;
  const logit = plain(logitsOf(scene, state.pointer, 0)[row]);
  const there = `With pointer ${state.pointer + 1} here${heat}, the ${about.noun} is ${score}.`;
  return `Row ${row + 1}, column ${column + 1}: ${about.cell.toLowerCase()} ${plain(value, 3)}, row's logit ${logit}. ${there}`;
}

/**
 * The waterfall in a few bars, on one scale that is long enough for a trifle to look like one.
 * @param {HTMLElement} root
 * @param {Scene} scene
 */
function drawOutline(root, { answer, colours, noticeable }) {
  const full = Math.max(10 * noticeable, ...answer.outline.map(({ move }) => Math.abs(move)));
  for (const { label, move, value } of answer.outline) {
    const part = add(root, "div");
    add(add(part, "div", `${label} `), "b", value);
    if (label === "Average") continue;
    const { style } = add(add(part, "span.axis"), "i");
    style.background = move < 0 ? colours.down : colours.up;
    style.width = `${(50 * Math.abs(move)) / full}%`;
    style[move < 0 ? "right" : "left"] = "50%";
  }
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {Send | null} send
 * @param {number} width
 */
export function drawExplorer(root, scene, state, send, width) {
  const { answer, about } = scene;
  const head = add(root, "div.mpcn-answer");
  const numbers = add(head, "dl");
  const reason = add(head, "div.reason");
  add(reason, "span", answer.reason);
  drawOutline(add(root, "div.outline"), scene);
  for (const note of answer.notes) add(root, "div.quiet.small", note);

  const wide = width >= TWO_COLUMNS;
  const panes = add(root, wide ? "div.panes.wide.first" : "div.panes.first");
  const [mapPane, cards] = [add(panes, "div"), add(panes, "div.cards")];
  const [switchBar, reading] = [add(cards, "div.controls"), add(cards, "div.reading")];
  const frame = add(mapPane, "div.frame");
  const [key, bar, line] = [add(mapPane, "div.key"), add(mapPane, "div.controls"), add(mapPane, "div.cell-line")];
  line.ariaLive = "polite";
  const widths = wide ? [0.57 * width - 8, 0.43 * width - 8] : [width, width];
  const mapped = scene.reviews.every((own) => own.length);

  /** @type {ReturnType<typeof drawMap> | null} */
  let map = null;
  /** @type {Cell | null} */
  let looking = null;
  /** What a click has held, where there is no app to force it. @type {Cell | null} */
  let held = null;
  let [drawn, read] = ["", ""]; // what the map and the reviews now show

  /** @param {Cell | null} wanted  With -1 on a side, the pointer's own review stays there. */
  function look(wanted) {
    const cell = wanted ?? held;
    const own = scene.stops[state.stop].cells[state.pointer];
    const shown = /** @type {Cell} */ (own.map((place, side) => (cell && cell[side] >= 0 ? cell[side] : place)));
    looking = cell;
    map?.outline(cell);
    const wish = String([shown, state.pointer, state.shade, scene.stops[state.stop].picks]);
    if (wish !== read) nameShadings(drawReading(reading, scene, state, shown, widths[1]), state.stop !== scene.own);
    read = wish;
    const whole = cell?.every((place) => place >= 0);
    const hint = `Point at a cell to read its two reviews. Click it to ${send ? "force the pointer there" : "hold it"}.`;
    line.textContent = cell && whole ? describeCell(scene, state, cell) : mapped ? hint : "";
    line.classList.toggle("quiet", !whole);
  }

  function draw() {
    const stop = scene.stops[state.stop];
    const moved = state.stop !== scene.own;
    const heated = [[`At T = ${stop.temperature}`, stop.score], answer.numbers[0], ["Change", stop.change]];
    numbers.replaceChildren();
    for (const [name, value] of moved ? heated : answer.numbers) {
      const entry = add(numbers, "div");
      add(entry, "dt", name);
      add(entry, "dd", value);
    }
    root.classList.toggle("moved", moved);
    const wish = String([
      state.effect ? state.pointer : state.pointer % scene.heads.length,
      state.effect,
      state.byLogit,
    ]);
    if (wish === drawn) map?.point();
    else if (mapped) {
      frame.replaceChildren();
      map = drawMap(frame, scene, state, widths[0], true);
      drawMapKey(key, scene, state);
    }
    drawn = wish;
    held = null;
    look(null);
  }

  /** @param {Cell} cell */
  function take(cell) {
    held = String(held) === String(cell) ? null : cell;
    look(cell);
    send?.("force", [state.pointer, ...cell]);
  }

  drawControls(bar, scene, state, send, draw, switchBar);
  if (mapped) {
    switcher(bar, "Colour", ["Match", "Effect"], Number(state.effect), (effect) => {
      state.effect = Boolean(effect);
      draw();
      send?.("effect", effect);
    });
    switcher(bar, "Order", ["By date", "By logit"], Number(state.byLogit), (order) => {
      state.byLogit = Boolean(order);
      draw();
    });
    Object.assign(frame, { tabIndex: 0, role: "application" });
    frame.ariaLabel = "The map of reviews. The arrow keys move among its cells, and Enter takes one.";
  }
  const nameShadings = drawShadeMenus(add(bar, "span.menus"), scene, state, () => {
    look(looking);
    send?.("shade", state.shade.join("-"));
  });
  if (scene.forced.includes(true)) {
    const free = add(switchBar, send ? "button.free" : "span.quiet.small", send ? "↶ Undo forcing (*)" : "* is forced");
    free.title = "A forced pointer is not the model's own choice.";
    free.onclick = () => send?.("force", null);
  }
  if (answer.quotes.some(Boolean)) {
    const quoted = add(reason, "button.source", "❝ Source");
    quoted.onmouseenter = quoted.onfocus = () => look(answer.cell);
    quoted.onmouseleave = quoted.onblur = () => look(null);
  }

  let touched = false;
  frame.onpointerdown = ({ pointerType }) => {
    touched = pointerType === "touch";
  };
  frame.onpointermove = ({ clientX, clientY, pointerType }) => {
    const cell = map?.cellAt(clientX, clientY) ?? null;
    if (pointerType !== "touch" && String(cell ?? held) !== String(looking)) look(cell);
  };
  frame.onpointerleave = ({ pointerType }) => pointerType === "touch" || look(null);
  frame.onclick = ({ clientX, clientY }) => {
    const cell = map?.cellAt(clientX, clientY) ?? null;
    // A finger cannot hover, so its first tap only reads.
    if (cell && (!touched || String(cell) === String(looking))) take(cell);
    else look(cell);
  };
  frame.onkeydown = (event) => {
    const from = /** @type {Cell} */ (
      (looking ?? scene.stops[state.stop].cells[state.pointer]).map((place) => Math.max(place, 0))
    );
    if (map && event.key in ARROWS) look(map.beside(from, ARROWS[event.key]));
    else if (event.key === "Enter") take(from);
    else if (event.key === "Escape") draw();
    else return;
    event.preventDefault();
  };

  const help = add(root, "details.help");
  add(help, "summary.quiet", "How to read this, and how far to trust it");
  for (const [term, meaning] of scene.glossary) {
    const entry = add(help, "div");
    add(entry, "b", term);
    entry.append(` ${meaning}`);
  }
  const parts = add(root, "div.parts");
  add(parts, "h2", `Where the ${about.unit} came from`);
  const columns = add(parts, wide ? "div.panes.wide" : "div.panes");
  const [steps, aside] = [add(columns, "div"), add(columns, "div.reading.aside")];
  const rest = () => aside.replaceChildren(add(aside, "div.quiet", about.parts));
  // The map may be off the screen by now, so the review is shown here too.
  drawWaterfall(steps, scene.waterfall, scene.colours, (cell) => {
    const picked =
      cell &&
      scene.stops[scene.own].cells.findIndex((own) => cell.every((place, side) => place < 0 || own[side] === place));
    map?.outline(cell);
    if (!cell || picked === null) return rest();
    const pointer = picked < 0 ? state.pointer : picked;
    const shown = /** @type {Cell} */ (
      cell.map((place, side) => (place < 0 ? scene.stops[scene.own].cells[pointer][side] : place))
    );
    drawReading(aside, scene, { ...state, pointer, stop: scene.own }, shown, 0);
    aside.children[Number(cell[1] >= 0)].classList.add("lit");
  });
  rest();
  draw();
}
