// Review by review: the map, each pointer as bands, and beside each review its logit and its noise as stacked bars.
// It is styled by attributes alone, so that it can be saved as it is.

import { clipped, descending, mark, plain, shape, signed, slanted, sum, within } from "./dom.js";

/** @import { Cell, Scene, State } from "./types.js" */

const LEAST_LOGIT_SPAN = 3; // odds of 20 to 1, so that a near tie looks like one
const NOISE = "currentColor";

/**
 * @param {Scene} scene
 * @param {number} pointer
 */
export const headOf = (scene, pointer) => scene.heads[pointer % scene.heads.length];

/** @type {(scene: Scene, pointer: number, side: number) => number[]} */
export const logitsOf = (scene, pointer, side) => headOf(scene, pointer).logits[side];

/**
 * Whether a pointer may take each review: it is not closed, and no earlier pointer has it.
 * @param {Scene} scene
 * @param {State} state
 * @param {number} side
 */
export function openTo(scene, state, side) {
  const all = scene.reviews[side].map((review) => !review.closed);
  let open = all;
  for (const pick of scene.replacement ? [] : scene.stops[state.stop].picks[side].slice(0, state.pointer)) {
    open = open.map((free, review) => free && review !== pick);
    if (!open.includes(true)) open = all;
  }
  return open;
}

/**
 * What the cells are coloured by: each one's strength from -1 to 1, and the values at which it is full.
 * @param {Scene} scene
 * @param {State} state
 */
function colouring(scene, state) {
  const { cells, shades } = headOf(scene, state.pointer);
  if (!state.effect) {
    return {
      ends: shades,
      cells: cells.map((row) => row.map((cell) => within((cell - shades[0]) / (shades[1] - shades[0])))),
    };
  }
  const changes = scene.effects[state.pointer].map((row) => row.map((score) => score - scene.score));
  const limit = Math.max(5 * scene.noticeable, ...changes.map((row) => Math.max(...row.map(Math.abs))));
  return { ends: [-limit, limit], cells: changes.map((row) => row.map((change) => change / limit)) };
}

/**
 * Each review's pieces as [from, to, top, foot, paint], with lengths as shares of the room and widths of the slot.
 * @param {Scene} scene
 * @param {State} state
 * @param {number} side
 * @returns {[number, number, number, number, string][][]}
 */
function barsOf(scene, state, side) {
  const terms = Object.values(headOf(scene, state.pointer).terms[side]);
  const lengths = terms[0].map((_, review) => sum(terms.map((term) => term[review])));
  const { temperature } = scene.stops[state.stop];
  const tips = lengths.map((length, review) => length + temperature * scene.gumbel[side][state.pointer][review]);
  const low = Math.min(0, ...tips);
  const span = Math.max(Math.max(...lengths, ...tips) - low, scene.about.unit === "stars" ? LEAST_LOGIT_SPAN : 1);
  /** @param {number} value */
  const at = (value) => (value - low) / span;
  return lengths.map((length, review) => {
    /** @type {[number, number, number, number, string][]} */
    const pieces = [];
    let edge = 0;
    for (const [place, term] of terms.entries()) {
      pieces.push([at(edge), at(edge + term[review]), 0.12, 0.88, scene.colours.parts[place]]);
      edge += term[review];
    }
    const tip = at(tips[review]);
    pieces.push([at(length), tip, 0.4, 0.6, NOISE], [tip - 0.008, tip + 0.008, 0.04, 0.96, "currentColor"]);
    return pieces;
  });
}

/**
 * @param {Element} parent
 * @param {Scene} scene
 * @param {State} state
 * @param {number} width
 * @param {boolean} labelled
 */
export function drawMap(parent, scene, state, width, labelled) {
  const { colours } = scene;
  const counts = scene.reviews.map((own) => own.length);
  const sides = scene.stops[0].picks.length;
  const longest = Math.max(...scene.reviews[0].map(({ label }) => label.length));
  const [left, top] = labelled ? [within(6.2 * longest + 25, 100, within(0.29 * width, 100, 175)), 96] : [5, 4];
  const rooms = [0.17 * width, sides < 2 ? 0 : labelled ? 36 : 0.12 * width]; // for the bars
  const across = within((width - left - rooms[0] - 30) / counts[1], 1, labelled ? 30 : 20);
  const sizes = [
    labelled ? within((sides < 2 ? 340 : 290) / counts[0], 2, 30) : Math.min(across, width / counts[0]),
    across,
  ];
  const [right, foot] = [left + counts[1] * across, top + counts[0] * sizes[0]];
  const height = foot + rooms[1] + (sides < 2 ? 5 : 20);
  const svg = shape(parent, "svg", { class: "map", width, height, "font-size": 11, fill: "currentColor" });
  const orders = counts.map((count, side) =>
    state.byLogit && side < sides ? descending(logitsOf(scene, state.pointer, side)) : [...Array(count).keys()],
  );
  /** Where a review's row or column starts. @type {(side: number, review: number) => number} */
  const start = (side, review) => (side ? left : top) + orders[side].indexOf(review) * sizes[side];
  /** A box in a row or column. @type {(side: number, along: number[], between: number[]) => Record<string, number>} */
  const box = (side, along, between) => {
    const [[x, x2], [y, y2]] = (side ? [between, along] : [along, between]).map((ends) => ends.sort((a, b) => a - b));
    return { x, y, width: x2 - x, height: y2 - y };
  };

  for (const [row, strengths] of colouring(scene, state).cells.entries()) {
    for (const [column, strength] of strengths.entries()) {
      const fill = state.effect ? (strength < 0 ? colours.down : colours.up) : colours.accent;
      const at = { x: start(1, column), y: start(0, row), width: 0.94 * across, height: 0.94 * sizes[0] };
      shape(svg, "rect", { ...at, class: "cell", fill, "fill-opacity": (0.05 + 0.95 * Math.abs(strength)).toFixed(2) });
    }
  }
  const marks = shape(svg, "g", {});
  const labels = scene.reviews.map((own, side) =>
    (labelled ? own : []).map((review, place) => {
      const middle = start(side, place) + sizes[side] / 2;
      const at = side ? slanted(middle + 3, top - 4, -65) : { x: left - 5, y: middle + 4, "text-anchor": "end" };
      const [name, stars] = review.label.split("\n");
      const text = side ? `${stars} ${clipped(name, 14)}` : `${clipped(name, Math.floor(left / 6.2) - 4)} ${stars}`;
      return shape(svg, "text", { ...at, class: `label side-${side}`, opacity: review.closed ? 0.5 : 1 }, text);
    }),
  );
  for (const side of labelled ? [0, 1] : []) {
    const text = side ? `Item: ${scene.shown[1]} →` : `User: ${scene.shown[0]} ↓`;
    const at = { x: left - 8, y: top - 10 - 15 * side, "text-anchor": "end" };
    shape(svg, "text", { ...at, fill: colours.sides[side], "font-weight": 700 }, text);
  }
  const cursor = shape(svg, "rect", { class: "cursor", fill: "none", stroke: "currentColor", "stroke-width": 2 });

  /** All that the pointer and the temperature change. The cells and the labels are slow to lay out, and stay. */
  function point() {
    const stop = scene.stops[state.stop];
    const shown = stop.cells[state.pointer];
    marks.replaceChildren();
    for (const [side, picks] of stop.picks.entries()) {
      const [paint, size] = [colours.sides[side], sizes[side]];
      const [first, edge] = side ? [top, foot + 3] : [left, right + 3];
      const open = openTo(scene, state, side);
      for (const [review, pieces] of barsOf(scene, state, side).entries()) {
        const bar = shape(marks, "g", { class: `bar side-${side}`, opacity: open[review] ? 1 : 0.25 });
        for (const [from, to, near, far, fill] of pieces.filter(([from, to]) => from !== to)) {
          const along = [from, to].map((share) => edge + share * (rooms[side] - 5));
          shape(bar, "rect", {
            ...box(
              side,
              along,
              [near, far].map((share) => start(side, review) + share * size),
            ),
            fill,
          });
        }
      }
      for (const review of new Set(picks.filter((pick) => pick >= 0))) {
        const [at, end] = [start(side, review), edge + rooms[side]];
        const stroke = { fill: "none", stroke: paint, "stroke-width": review === picks[state.pointer] ? 2.2 : 0.7 };
        shape(marks, "rect", { ...box(side, [first, end], [at, at + size]), ...stroke });
        const numbers = picks.flatMap((pick, pointer) =>
          pick === review ? `${pointer + 1}${scene.forced[pointer] ? "*" : ""}` : [],
        );
        /** @type {Record<string, string | number>} */
        const place = side
          ? { x: at + size / 2, y: end + 11, "text-anchor": "middle" }
          : { x: end + 3, y: at + size / 2 + 4 };
        const about = { class: "pick", "data-side": side, "data-review": review };
        shape(marks, "text", { ...place, ...about, fill: paint, "font-weight": 700 }, numbers.join(","));
      }
    }
    // The cell that gave each pick its logit, or that is shown beside it.
    const { cells, maxima } = headOf(scene, state.pointer);
    for (const side of shown.every((place) => place >= 0) && (maxima || sides < 2) ? stop.picks.keys() : []) {
      const line = side ? cells.map((row) => row[shown[1]]) : cells[shown[0]];
      const [row, column] =
        sides < 2 ? shown : side ? [descending(line)[0], shown[1]] : [shown[0], descending(line)[0]];
      const centre = { cx: start(1, column) + 0.47 * across, cy: start(0, row) + 0.47 * sizes[0] };
      const r = Math.min(...sizes, 18) * (side ? 0.32 : 0.17);
      shape(marks, "circle", { ...centre, r, fill: side ? "none" : "white", stroke: side ? "currentColor" : "#222" });
    }

    for (const [side, own] of labels.entries()) {
      for (const [place, label] of own.entries()) {
        const picked = shown[side] === place;
        const [at, step] = [orders[side].indexOf(place), sizes[side] >= 9 ? 1 : Math.ceil(11 / sizes[side])];
        const roomy = !(at % step) && Math.abs(at - orders[side].indexOf(shown[side])) >= step;
        label.setAttribute("fill", picked ? colours.sides[side] : "currentColor");
        label.setAttribute("visibility", picked || roomy ? "visible" : "hidden");
      }
    }
  }
  point();

  return {
    point,
    /** The cell at a point of the screen. @type {(x: number, y: number) => Cell | null} */
    cellAt(x, y) {
      const frame = svg.getBoundingClientRect();
      const [row, column] = [y - frame.top - top, x - frame.left - left].map(
        (at, side) => orders[side][Math.floor(at / sizes[side])],
      );
      return row >= 0 && column >= 0 ? [row, column] : null;
    },
    /** @type {(cell: Cell, steps: number[]) => Cell} */
    beside: (cell, steps) =>
      /** @type {Cell} */ (
        cell.map((place, side) => orders[side][within(orders[side].indexOf(place) + steps[side], 0, counts[side] - 1)])
      ),
    /** A cell, or with -1 on one side a whole row or column. @param {Cell | null} cell */
    outline(cell) {
      const [down, along] = (cell ?? [-1, -1]).map((place, side) =>
        place < 0 ? (side ? [left, right] : [top, foot]) : [start(side, place), start(side, place) + sizes[side]],
      );
      const at = cell ? box(0, along, down) : { width: 0, height: 0 };
      for (const [name, value] of Object.entries(at)) cursor.setAttribute(name, String(value));
      for (const [side, own] of labels.entries()) {
        for (const [place, label] of own.entries()) label.classList.toggle("lit", cell?.[side] === place);
      }
    },
  };
}

/**
 * @param {Element} parent
 * @param {Scene} scene
 * @param {State} state
 */
export function drawMapKey(parent, scene, state) {
  const { colours } = scene;
  const [low, high] = colouring(scene, state).ends;
  const from = state.effect ? `${colours.down}, transparent` : "transparent";
  const meaning = state.effect
    ? `Change ${signed(low)} to ${signed(high)}`
    : `${scene.about.cell} ${plain(low)}${low ? " or less" : ""} to ${plain(high)}`;
  parent.replaceChildren();
  mark(parent, `linear-gradient(to right, ${from}, ${state.effect ? colours.up : colours.accent})`, meaning, ".wide");
  const terms = Object.keys(headOf(scene, state.pointer).terms[0]);
  for (const [place, name] of terms.entries()) mark(parent, colours.parts[place], name);
  mark(parent, NOISE, "T × noise", ".thin");
  mark(parent, "currentColor", "The farthest tip is picked", ".tip");
}
