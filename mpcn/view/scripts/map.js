// Review by review: the map, each pick as a band, and beside each review the bar that a pointer goes by.
// It is styled by attributes, so that it can be saved as it is.

import { add, counted, descending, isolated, mark, shape, signed, sum, within } from "./dom.js";
import { drawGrid } from "./grid.js";
import { fitted, measurer, withoutYears, wrapped } from "./labels.js";
import { deciderOf, headOf, LUCK, logitsOf, noiseOf, openTo } from "./logits.js";

/** @import { Cell, Scene, State } from "./types.js" */

/**
 * @typedef {object} Frame  Where the map's parts lie, in px. Each pair of numbers is by side.
 * @property {number} left
 * @property {number} top
 * @property {number} right
 * @property {number} foot
 * @property {number[]} sizes  A row's height, and a column's width.
 * @property {number[]} rooms  For the bars.
 * @property {number[][]} orders  The reviews, as they are drawn.
 * @property {(side: number, review: number) => number} start
 *
 * @typedef {{width: number, height: number, labelled: boolean}} Room
 * @typedef {ReturnType<typeof measurer>} Measure
 */

const LEAST_LOGIT_SPAN = 3; // odds of 20 to 1, so that a near tie looks like one
const STUB = 0.15; // logits, so that the lowest review has a bar too
const FONT = 12;
const LINE = 13;
const STARS = 30; // the room for a row's stars
const BADGE = 22; // and for a pointer's number
const LARGEST_CELL = 64;

/**
 * What the cells are coloured by: each one's strength from -1 to 1, and the values at which it is full.
 * @param {Scene} scene
 * @param {State} state
 */
function colouring(scene, state) {
  if (!state.effect || !scene.effects) {
    const { cells, shades } = headOf(scene, state.pointer);
    const [low, high] = shades;
    return { ends: shades, cells: cells.map((row) => row.map((cell) => within((cell - low) / (high - low)))) };
  }
  const changes = scene.effects[state.pointer].map((row) => row.map((score) => score - scene.score));
  const limit = Math.max(5 * scene.noticeable, ...changes.map((row) => Math.max(...row.map(Math.abs))));
  return { ends: [-limit, limit], cells: changes.map((row) => row.map((change) => change / limit)) };
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Room} room
 * @param {number} longest  Of the rows' labels, in px.
 * @returns {Frame}
 */
function frameOf(scene, state, { width, height, labelled }, longest) {
  const [rows, columns] = scene.reviews.map((own) => own.length);
  const bothSides = scene.gumbel.length > 1;
  const rooms = [within(0.16 * width - 22, 34, 90), bothSides ? within(0.08 * height, 20, 40) : 0];
  const beside = rooms[0] + BADGE + 6;
  const spare = width - beside - STARS - Math.min(columns, 20) * (width > 480 ? 13 : 8.5);
  // Few rows are tall, so their labels can wrap and leave the room to the cells.
  const share = height / rows > 60 ? 0.27 : 0.42;
  const left = labelled ? Math.max(60, Math.min(longest + 8, spare, share * width)) + STARS : 4;
  const top = labelled ? 46 : 4;
  const across = Math.min(LARGEST_CELL, (width - left - beside) / columns);
  const below = rooms[1] + BADGE + 10;
  const down = Math.min(labelled ? LARGEST_CELL : across, (height - top - below) / rows);
  const sizes = [down, across];
  const orders = scene.reviews.map((own, side) =>
    state.byLogit && side < scene.gumbel.length ? descending(logitsOf(scene, state.pointer, side)) : [...own.keys()],
  );
  return {
    left,
    top,
    right: left + columns * across,
    foot: top + rows * down,
    sizes,
    rooms,
    orders,
    start: (side, review) => (side ? left : top) + orders[side].indexOf(review) * sizes[side],
  };
}

/**
 * A box in a row or in a column.
 * @param {number} side
 * @param {number[]} along
 * @param {number[]} between
 */
function boxIn(side, along, between) {
  const [xs, ys] = side ? [between, along] : [along, between];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/**
 * Each review's terms end to end, and then its noise.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 * @param {number} side
 */
function drawMargin(svg, scene, state, frame, side) {
  const rating = scene.about.unit === "stars";
  // A rating's terms have no natural zero, so their bars count from the lowest.
  const terms = Object.values(headOf(scene, state.pointer).terms[side]).map((term, place) => {
    const lowest = rating ? Math.min(...term) : 0;
    return term.map((value) => value - lowest + (rating && !place ? STUB : 0));
  });
  const noise = noiseOf(scene, state, side);
  const lengths = noise.map((_, review) => sum(terms.map((term) => term[review])));
  const tips = lengths.map((length, review) => length + noise[review]);
  const low = Math.min(0, ...tips);
  const span = Math.max(Math.max(...lengths, ...tips) - low, rating ? LEAST_LOGIT_SPAN : 1);
  /** @param {number} value */
  const at = (value) => (side ? frame.foot : frame.right) + 4 + ((value - low) / span) * (frame.rooms[side] - 6);

  const open = openTo(scene, state, side);
  const pick = scene.stops[state.stop].picks[side][state.pointer];
  const half = Math.min(0.3 * frame.sizes[side], 7);
  for (const [review, length] of lengths.entries()) {
    const opacity = review === pick ? 1 : open[review] ? 0.5 : 0.22;
    const bar = shape(svg, "g", { class: `bar side-${side}`, opacity });
    const middle = frame.start(side, review) + frame.sizes[side] / 2;
    /** @type {(from: number, to: number, reach: number, fill: string) => void} */
    const piece = (from, to, reach, fill) => {
      shape(bar, "rect", { ...boxIn(side, [from, to], [middle - reach, middle + reach]), fill });
    };
    let edge = 0;
    for (const [place, term] of terms.entries()) {
      if (term[review]) piece(at(edge), at(edge + term[review]), half, scene.colours.parts[place]);
      edge += term[review];
    }
    if (!noise[review]) continue;
    piece(at(length), at(tips[review]), 0.75, "currentColor");
    piece(at(tips[review]) - 1, at(tips[review]) + 1, half, "currentColor");
  }
}

/**
 * The shown pointer's band, and every pointer's number at the end of its bar.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 * @param {number} side
 */
function drawPicks(svg, scene, state, frame, side) {
  const picks = scene.stops[state.stop].picks[side];
  const paint = scene.colours.sides[side];
  const size = frame.sizes[side];
  const end = (side ? frame.foot : frame.right) + frame.rooms[side];
  for (const review of new Set(picks.filter((pick) => pick >= 0))) {
    const at = frame.start(side, review);
    const shown = review === picks[state.pointer];
    if (shown) {
      const box = boxIn(side, [(side ? frame.top : frame.left) - 1, end + 1], [at, at + size]);
      const stroke = { fill: "none", stroke: paint, "stroke-width": 2, rx: 4 };
      shape(svg, "rect", { ...box, ...stroke, class: `band side-${side}`, "data-move": `band-${side}` });
    }
    const numbers = picks.flatMap((pick, pointer) =>
      pick === review ? `${pointer + 1}${scene.forced[pointer] ? "*" : ""}` : [],
    );
    const place = side ? { x: at + size / 2, y: end + 15 } : { x: end + 5, y: at + size / 2 + 4 };
    const look = { fill: paint, "font-weight": shown ? 700 : 400, "text-anchor": side ? "middle" : "start" };
    const about = { class: `pick ink-${side}`, "data-side": side, "data-review": review };
    shape(svg, "text", { ...place, ...look, ...about }, numbers.join(","));
  }
}

/**
 * The cell that gave each pick its logit or, where only rows are picked, the one whose review is shown.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 */
function drawDots(svg, scene, state, frame) {
  const { cells, maxima } = headOf(scene, state.pointer);
  const [row, column] = scene.stops[state.stop].cells[state.pointer];
  if (row < 0 || column < 0) return;
  const bests = [
    [row, descending(cells[row])[0]],
    [descending(cells.map((own) => own[column]))[0], column],
  ];
  const dots = scene.gumbel.length < 2 ? [[row, column]] : maxima ? bests : [];
  for (const cell of dots) {
    const [cy, cx] = cell.map((review, side) => frame.start(side, review) + frame.sizes[side] / 2);
    shape(svg, "circle", {
      cx,
      cy,
      r: within(0.14 * Math.min(...frame.sizes), 1.5, 3.5),
      fill: "white",
      stroke: "#333",
    });
  }
}

/**
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 * @param {string[]} names
 * @param {Measure} measure
 */
function drawRowLabels(svg, scene, state, frame, names, measure) {
  const height = frame.sizes[0];
  const room = frame.left - STARS - 4;
  const most = within(Math.floor(height / LINE), 1, 4);
  const pick = scene.stops[state.stop].cells[state.pointer][0];
  for (const [place, review] of scene.reviews[0].entries()) {
    // Where rows are too thin to read, only the picked one is named.
    if (height < 9 && place !== pick) continue;
    const roomy = wrapped(names[place], (line) => measure(line, FONT) <= room).length <= most;
    const size = roomy ? FONT : FONT - 1.5;
    /** @param {string} line */
    const fits = (line) => measure(line, size) <= room;
    const lines = fitted(names[place], most, fits);
    const quoted = `“${review.gist}”`;
    const gist = review.gist ? wrapped(quoted, fits) : [];
    const under = lines.length + gist.length <= most && gist.every(fits) ? gist.map(isolated) : [];
    if (review.gist && !under.length && fits(`${quoted} ${lines[0]}`)) lines[0] = `${isolated(quoted)} ${lines[0]}`;

    const middle = frame.start(0, place) + height / 2 + 4;
    const first = middle - (LINE * (lines.length + under.length - 1)) / 2;
    const look = place === pick ? { fill: scene.colours.sides[0], "font-weight": 600 } : {};
    const label = shape(svg, "g", {
      class: `label side-0${place === pick ? " ink-0" : ""}`,
      "data-path": `0-${place}`,
      "text-anchor": "end",
      opacity: review.closed ? 0.55 : 1,
      .../** @type {Record<string, string | number>} */ (look),
    });
    for (const [line, text] of [...lines, ...under].entries()) {
      const style = line < lines.length ? "normal" : "italic";
      shape(label, "text", { x: room + 2, y: first + LINE * line, "font-size": size, "font-style": style }, text);
    }
    const stars = { x: frame.left - 4, y: middle, "font-size": 11, class: "stars", "data-path": `0-${place}-stars` };
    shape(label, "text", stars, `${review.stars}★`);
  }
}

/**
 * Each column is headed by a small sheet with that review's stars.
 * @param {Element} svg
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 */
function drawColumnLabels(svg, scene, state, frame) {
  const pick = scene.stops[state.stop].cells[state.pointer][1];
  const width = Math.min(frame.sizes[1] - 1.5, 30);
  const y = frame.top - 27;
  for (const [place, review] of scene.reviews[1].entries()) {
    const middle = frame.start(1, place) + frame.sizes[1] / 2;
    const label = shape(svg, "g", {
      class: "label side-1",
      "data-path": `1-${place}`,
      opacity: review.closed ? 0.45 : 1,
    });
    const paint = scene.colours.sides[1];
    const sheet = { x: middle - width / 2, y, width, height: 23, rx: 2.5 };
    shape(label, "rect", { ...sheet, fill: paint, "fill-opacity": place === pick ? 0.45 : 0.14 });
    const line = `h${0.6 * width}`;
    const writing = `M${middle - 0.3 * width},${y + 15.5}${line}m${-0.6 * width},3.5${line}`;
    shape(label, "path", { d: writing, stroke: paint, "stroke-opacity": 0.7 });
    if (width < 6) continue;
    const stars = { x: middle, y: y + 11, "font-size": within(0.85 * width, 7, 10.5), "text-anchor": "middle" };
    const text = width > 24 ? `${review.stars}★` : review.stars;
    shape(label, "text", { ...stars, class: "stars", "data-path": `1-${place}-stars` }, text);
  }
}

/** Such as "latest 20 of 143 reviews". @type {(scene: Scene, side: number) => string} */
export function readOf(scene, side) {
  const [read, all] = [scene.reviews[side].length, scene.counts[side]];
  const dated = scene.reviews[side].some(({ date }) => date);
  return read < all ? `${dated ? "Latest " : ""}${read} of ${counted(all, "review")}` : counted(read, "review");
}

/**
 * @param {Element} svg
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {number} width
 * @param {Measure} measure
 */
function drawAxisTitles(svg, scene, frame, width, measure) {
  /** The first of these that fits. @type {(texts: string[], room: number) => string} */
  const longestFitting = (texts, room) => texts.find((text) => measure(text, FONT) <= room) ?? texts[texts.length - 1];
  const [ours, theirs] = [0, 1].map((side) => readOf(scene, side));
  const [user, item] = withoutYears(scene.names).map(isolated);
  const rows = longestFitting(
    [`${ours} by ${user} ↓`, `${ours} by this user ↓`, `${ours} ↓`, "This user's reviews ↓", "Theirs ↓"],
    frame.left - 6,
  );
  const columns = longestFitting(
    [`${theirs} of ${item}, with their stars →`, `${theirs} of ${item} →`, `${theirs} of this item →`, "Its reviews →"],
    width - frame.left,
  );
  const [userPaint, itemPaint] = scene.colours.sides;
  const at = { x: frame.left - 6, y: frame.top - 8, "text-anchor": "end" };
  shape(svg, "text", { ...at, fill: userPaint, class: "ink-0", "font-weight": 600 }, rows);
  const overNumbers = { x: frame.right + frame.rooms[0] + 18, y: frame.top - 6, "text-anchor": "end", "font-size": 11 };
  shape(svg, "text", { ...overNumbers, fill: userPaint, class: "ink-0" }, "pointer");
  shape(svg, "text", { x: frame.left, y: 12, fill: itemPaint, class: "ink-1", "font-weight": 600 }, columns);
}

/**
 * @param {Element} parent
 * @param {Scene} scene
 * @param {State} state
 * @param {Room} room
 */
export function drawMap(parent, scene, state, room) {
  const { colours } = scene;
  const measure = measurer(parent);
  const names = withoutYears(scene.reviews[0].map(({ name }) => name));
  const wanted = scene.reviews[0].map(({ gist }, place) =>
    measure(gist ? `“${gist}” ${names[place]}` : names[place], FONT),
  );
  const frame = frameOf(scene, state, room, Math.max(110, ...wanted));
  const { left, top, right, foot, sizes, orders } = frame;
  const size = { width: room.width, height: foot + frame.rooms[1] + BADGE + 10 };
  const svg = shape(parent, "svg", { class: "map", ...size, "font-size": FONT, fill: "currentColor" });

  const { cells } = colouring(scene, state);
  const ordered = orders[0].map((row) => orders[1].map((column) => cells[row][column]));
  const paints = state.effect ? [colours.down, colours.up] : ["", colours.accent];
  drawGrid(svg, ordered, { left, top, width: sizes[1], height: sizes[0] }, paints);
  if (room.labelled) {
    drawAxisTitles(svg, scene, frame, room.width, measure);
    drawRowLabels(svg, scene, state, frame, names, measure);
    drawColumnLabels(svg, scene, state, frame);
  }
  for (const side of scene.gumbel.keys()) {
    drawMargin(svg, scene, state, frame, side);
    drawPicks(svg, scene, state, frame, side);
  }
  drawDots(svg, scene, state, frame);
  const cursor = shape(svg, "rect", {
    class: "cursor",
    fill: "none",
    stroke: "currentColor",
    "stroke-width": 1.5,
    rx: 3,
  });

  return {
    svg,
    frame,
    /**
     * The cell at a point of the screen. On a label or a bar it has -1 for the other side.
     * @type {(x: number, y: number) => Cell | null}
     */
    cellAt(x, y) {
      const box = svg.getBoundingClientRect();
      const [row, column] = [y - box.top - top, x - box.left - left].map(
        (at, side) => orders[side][Math.floor(at / sizes[side])] ?? -1,
      );
      return row >= 0 || column >= 0 ? [row, column] : null;
    },
    /** @type {(cell: Cell, steps: number[]) => Cell} */
    beside: (cell, steps) =>
      /** @type {Cell} */ (
        orders.map((order, side) => order[within(order.indexOf(cell[side]) + steps[side], 0, order.length - 1)])
      ),
    /** A cell, or with -1 on one side a whole row or column. @param {Cell | null} cell */
    outline(cell) {
      const whole = [
        [top, foot],
        [left, right],
      ];
      const [down, along] = (cell ?? [-1, -1]).map((place, side) =>
        place < 0 ? whole[side] : [frame.start(side, place), frame.start(side, place) + sizes[side]],
      );
      const box = cell ? boxIn(0, along, down) : { width: 0, height: 0 };
      for (const [name, value] of Object.entries(box)) cursor.setAttribute(name, String(value));
    },
  };
}

/** How the shown pointer came by its pick. @type {(scene: Scene, state: State) => string} */
function ruleOf(scene, state) {
  const name = `Pointer ${state.pointer + 1}`;
  if (scene.forced[state.pointer]) return `${name} is forced, whatever the bars say.`;
  const bothSides = scene.gumbel.length > 1;
  const best = scene.stops[state.stop].temperature > 0 ? "farthest tick" : "longest bar";
  const hasDots = !bothSides || headOf(scene, state.pointer).maxima;
  const dots = hasDots ? ` A dot is ${bothSides ? "each one's best cell" : "the review shown"}.` : "";
  const open = openTo(scene, state, 0);
  if (open.filter(Boolean).length === 1) {
    return `${name} takes the only free row${bothSides ? `, and the free column with the ${best}` : ""}.${dots}`;
  }
  const free = open.includes(false) ? "free " : "";
  return `${name} picks the ${free}row${bothSides ? " and column" : ""} with the ${best}.${dots}`;
}

/**
 * What the bars are made of, and which part of them decided the shown pointer's row and column.
 * @param {Element} parent
 * @param {Scene} scene
 * @param {State} state
 */
export function drawMapKey(parent, scene, state) {
  const { colours, about } = scene;
  const deciders = [...scene.gumbel.keys()].map((side) => deciderOf(scene, state, side));
  const terms = Object.keys(headOf(scene, state.pointer).terms[0]);
  const noisy = scene.stops[state.stop].temperature > 0;
  parent.replaceChildren();
  if (state.effect && scene.effects) {
    const [low, high] = colouring(scene, state).ends;
    const paint = `linear-gradient(to right, ${colours.down}, transparent, ${colours.up})`;
    mark(parent, paint, `${signed(low)} to ${signed(high)}`, ".wide");
  }
  add(parent, "span.rule", ruleOf(scene, state));
  for (const [place, term] of [...terms, ...(noisy ? [LUCK] : [])].entries()) {
    const decided = ["the row", "the column"].filter((_, side) => deciders[side] === term);
    const meaning = about.plain_terms[term] ?? term;
    mark(parent, term === LUCK ? "currentColor" : colours.parts[place], meaning, term === LUCK ? ".thin" : "");
    const entry = /** @type {HTMLElement} */ (parent.lastElementChild);
    entry.title = term === LUCK ? "Gumbel noise, times the temperature" : `${term}: a term of each review's logit`;
    if (decided.length && (terms.length > 1 || noisy))
      add(entry, "b", ` (decided ${decided.length > 1 ? "both" : decided[0]})`);
  }
}
