// Draws the data of temperature_maps.py. Review text only ever goes through textContent.

const SVG = "http://www.w3.org/2000/svg";
const SIDES = ["User", "Item"];
const KEPT = "mpcn-temperature"; // the slider's place outlives a rerun, and a change of tab or page
// The map's corner and size, the length of a 100% bar, and the whole picture's width.
const LARGE = { left: 100, top: 108, width: 216, height: 220, bar: [64, 30], all: 410, named: true };
const SMALL = { left: 8, top: 28, width: 108, height: 130, bar: [34, 26], all: 180, named: false };
const FEWEST_SLOTS = 6; // a map of one or two reviews keeps small cells
const LINE = 14;
const SHADES = 32;

function add(parent, tag, className = "", text = "") {
  return Object.assign(parent.appendChild(document.createElement(tag)), { className, textContent: text });
}

function shape(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

const isolated = (text) => `\u2068${text}\u2069`;
const percent = (chance) => (chance % 1 && Math.abs(chance - 0.5) >= 0.495 ? (chance < 0.5 ? "<1%" : ">99%") : `${Math.round(100 * chance)}%`);
const slotSize = (data, size, side) => (side ? size.width : size.height) / Math.max(data.reviews[side].length, FEWEST_SLOTS);

// A rectangle in a row (the user's side) or in a column: `along` and `across` are each [start, length].
function box(side, along, across) {
  const [[x, width], [y, height]] = side ? [across, along] : [along, across];
  return { x, y, width, height };
}

// One path for each shade, since thousands of rectangles are slow to lay out.
function drawCells(svg, data, size) {
  const [high, wide] = [0, 1].map((side) => slotSize(data, size, side));
  const paths = [];
  data.cells.forEach((row, down) =>
    row.forEach((value, across) => {
      const shade = Math.round(value * SHADES);
      paths[shade] = `${paths[shade] ?? ""}M${across} ${down}h.94v.94h-.94z`;
    }),
  );
  const cells = shape(svg, "g", { fill: data.colours.cell, transform: `translate(${size.left} ${size.top}) scale(${wide} ${high})` });
  paths.forEach((d, shade) => shape(cells, "path", { d, "fill-opacity": 0.05 + 0.95 * (shade / SHADES) ** 1.35 }));
}

// One side's labels, bars and picks. Gives back where its bars end.
function drawSide(group, data, size, stop, side) {
  const [reviews, colour, slot] = [data.reviews[side], data.colours.sides[side], slotSize(data, size, side)];
  const [start, first] = side ? [size.top, size.left] : [size.left, size.top];
  const zero = start + data.reviews[1 - side].length * slotSize(data, size, 1 - side) + 3;
  const [picks, chances] = [stop.picks[side] ?? [], stop.chances[side]];
  const end = chances ? zero + size.bar[side] : zero;
  const chosen = picks[data.pointer];
  reviews.forEach((review, index) => {
    const [at, picked] = [first + index * slot, picks.includes(index)];
    const one = shape(group, "g", { class: SIDES[side].toLowerCase() });
    const odds = chances ? ` (chance ${percent(chances[index])})` : "";
    shape(one, "title", {}, `${SIDES[side]}'s review ${index + 1}, ${isolated(review.topic)}${odds}\n${review.about}`);
    if (chances) {
      const [across, fill] = [[at + slot * 0.12, slot * 0.76], index === chosen ? colour : data.colours.bar];
      shape(one, "rect", { ...box(side, [zero, size.bar[side]], across), fill: data.colours.bar, opacity: 0.13 });
      shape(one, "rect", { ...box(side, [zero, size.bar[side] * chances[index]], across), fill, opacity: 0.7, class: "bar" });
    }
    if (size.named && (slot >= 10 || index === chosen)) {
      const middle = at + slot / 2 + 3.5;
      const place = side ? { transform: `translate(${middle} ${start - 4}) rotate(-78)` } : { x: start - 4, y: middle, "text-anchor": "end" };
      const label = shape(one, "text", { ...place, "font-size": 10, fill: picked ? colour : "currentColor" }, isolated(review.topic));
      label.dataset.room = side ? 86 : start - 6;
      if (!side) shape(one, "text", { x: end - 3, y: middle, "text-anchor": "end", "font-size": 10, class: "chance" }, percent(chances[index]));
    }
    if (!picked) return;
    const weight = index === chosen ? 2 : 0.7;
    shape(one, "rect", { ...box(side, [start, end - start], [at, slot]), fill: "none", stroke: colour, "stroke-width": weight });
  });
  // Numbers of neighbouring picks move apart, in order, so that none covers another.
  let free = 0;
  for (const index of [...new Set(picks)].filter((pick) => pick >= 0).sort((a, b) => a - b)) {
    const numbers = picks.flatMap((pick, pointer) => (pick === index ? [pointer + 1] : [])).join(",");
    const half = side ? 2 + 2.6 * numbers.length : 4.5;
    const middle = Math.max(first + (index + 0.5) * slot, free + half);
    const place = side ? { x: middle, y: end + 11, "text-anchor": "middle" } : { x: end + 3, y: middle + 3.5 };
    const mark = shape(group, "text", { ...place, "font-size": 10, "font-weight": 700, fill: colour, class: "pick" }, numbers);
    Object.assign(mark.dataset, { side, review: index });
    if (!side) mark.dataset.room = size.all - end - 4;
    free = middle + half;
  }
  return chances ? end + LINE : end;
}

// The chosen pointer's reviews by topic, as [side, text].
function namedPicks(data, stop) {
  return stop.picks.flatMap((picks, side) => {
    const pick = picks[data.pointer];
    return pick < 0 ? [] : [[side, `${isolated(data.reviews[side][pick].topic)} (${percent(stop.chances[side][pick])})`]];
  });
}

function described(data, stop) {
  const picks = namedPicks(data, stop).map(([side, text]) => `the ${SIDES[side].toLowerCase()}'s review about ${text}`);
  const taken = picks.length ? ` Pointer ${data.pointer + 1} takes ${picks.join(" and ")}.` : "";
  return `${stop.label}: ${data.name} ${stop.score}.${taken}`;
}

// All that changes with T. The cells do not, so they are drawn once.
function drawStop(svg, data, size, stop) {
  svg.querySelector(".stop")?.remove();
  const group = shape(svg, "g", { class: "stop", fill: "currentColor" });
  const line = (text, y, more = {}) => {
    const element = shape(group, "text", { x: size.named ? 0 : 8, y, "font-size": 12, ...more }, text);
    element.dataset.room = size.all - 12;
  };
  line(`${size.named ? "At the slider: " : ""}${stop.label} · ${data.output} ${stop.score}`, size.named ? 13 : 18, { "font-size": 13, "font-weight": 700, class: "heading" });
  const right = drawSide(group, data, size, stop, 0) - LINE;
  let bottom = drawSide(group, data, size, stop, 1);
  if (size.named) {
    ["User's reviews ↓", "Item's reviews →"].forEach((text, side) => {
      const shown = data.reviews[side].length ? text : `No ${SIDES[side].toLowerCase()} reviews`;
      line(shown, size.top - 8 - LINE * side, { fill: data.colours.sides[side], "font-weight": 700, "font-size": 11 });
    });
    const above = data.reviews[0].length ? ["chance", `Pointer ${data.pointer + 1}'s`] : [];
    above.forEach((text, up) => line(text, size.top - 4 - 11 * up, { x: right, "text-anchor": "end", "font-size": 10 }));
  } else {
    line(`Pointer ${data.pointer + 1} takes (chance):`, (bottom += LINE), { opacity: 0.78 });
    for (const [side, text] of namedPicks(data, stop)) {
      line(`${SIDES[side]}: ${text}`, (bottom += LINE), { fill: data.colours.sides[side], class: "taken" });
    }
  }
  svg.setAttribute("viewBox", `0 0 ${size.all} ${bottom + 8}`);
  svg.setAttribute("aria-label", described(data, stop));
}

// Wide letters are narrowed to their room. All are measured before any is changed, which costs one layout.
function fit(parent) {
  const wide = [...parent.querySelectorAll("[data-room]")].filter((text) => text.getComputedTextLength() > text.dataset.room);
  for (const text of wide) {
    text.setAttribute("textLength", text.dataset.room);
    text.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }
}

function drawMap(parent, data, size, stop) {
  const svg = shape(parent, "svg", { role: "img" });
  drawCells(svg, data, size);
  drawStop(svg, data, size, stop);
  return svg;
}

// The maps as they stand, in one row, on white whatever the theme.
async function save(root, data, format) {
  const sheet = shape(document.createDocumentFragment(), "svg", { "font-family": "sans-serif", color: "black" });
  shape(sheet, "rect", { width: "100%", height: "100%", fill: "white" });
  let [width, height] = [8, 0];
  for (const map of root.querySelectorAll("svg")) {
    const [copy, view] = [sheet.appendChild(map.cloneNode(true)), map.viewBox.baseVal];
    Object.entries({ x: width, y: 8, width: view.width, height: view.height }).forEach((pair) => copy.setAttribute(...pair));
    [width, height] = [width + view.width + 8, Math.max(height, view.height + 34)];
  }
  const key = `Cells: ${data.shade}. Bars: pointer ${data.pointer + 1}'s chances, 0 to 100%. Numbers: the pointers' picks.`;
  shape(sheet, "text", { x: 8, y: height - 10, "font-size": 11 }, key);
  Object.entries({ width, height }).forEach((pair) => sheet.setAttribute(...pair));
  root.append(sheet); // its font is another, so its labels are measured again
  fit(sheet);
  sheet.remove();
  let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(sheet))}`;
  if (format === "png") {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 3 * width, height: 3 * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `temperature.${format}` }).click();
}

function drawSlider(top, data, moved) {
  const slider = add(top, "div", "slider");
  const input = Object.assign(add(slider, "input"), { type: "range", min: 0, max: data.stops.length - 1 });
  input.setAttribute("aria-label", "Sampling temperature T");
  const ticks = add(slider, "div", "ticks quiet");
  data.stops.forEach(({ temperature }, index) => {
    const hottest = index === data.stops.length - 1;
    if (!hottest && ![0, 1, 10].includes(temperature)) return;
    const text = hottest ? `${temperature}: most noise` : temperature ? `${temperature}` : "T = 0: best match";
    add(ticks, "span", "", text).style.left = `${(100 * index) / input.max}%`;
  });
  const readout = add(top, "div", "readout", data.name);
  const [score, change] = [add(readout, "b", "score"), add(readout, "span", "quiet change")];
  const show = () => {
    const stop = data.stops[input.value];
    input.setAttribute("aria-valuetext", described(data, stop));
    score.textContent = stop.score;
    change.textContent = `at ${stop.label}` + (stop.temperature ? ` (${stop.change} from T = 0)` : "");
    return stop;
  };
  const kept = data.stops.findIndex((stop) => `${stop.temperature}` === sessionStorage.getItem(KEPT));
  input.value = kept < 0 ? data.start : kept;
  input.oninput = () => {
    const stop = show();
    sessionStorage.setItem(KEPT, stop.temperature);
    moved(stop);
  };
  return show();
}

function drawAll(root, data) {
  root.replaceChildren();
  const stop = drawSlider(add(root, "div", "top"), data, (moved) => {
    drawStop(live, data, LARGE, moved);
    fit(live);
  });
  const pictures = add(root, "div", "pictures");
  const live = drawMap(add(pictures, "div", "live"), data, LARGE, stop);
  const rest = add(pictures, "div", "rest");
  add(rest, "div", "beside");
  add(rest, "p", "quiet", data.key);
  const foot = add(rest, "div", "foot");
  add(foot, "span", "quiet", data.shade);
  add(foot, "span", "ramp").style.background = `linear-gradient(to right, transparent, ${data.colours.cell})`;
  for (const format of ["svg", "png"]) {
    add(foot, "button", "", `↓ ${format.toUpperCase()}`).onclick = () => save(root, data, format);
  }
}

export default function ({ parentElement, data: { beside, ...data } }) {
  const [root, drawn] = [parentElement.querySelector(".maps"), JSON.stringify(data)];
  // Choosing another temperature adds or removes one small map, and leaves the rest as it is.
  if (root.drawn !== drawn) {
    drawAll(root, data);
    Object.assign(root, { drawn, small: [] });
  }
  const row = root.querySelector(".beside");
  const wanted = beside.map((index) => (root.small[index] ??= drawMap(row, data, SMALL, data.stops[index])));
  [...row.children].filter((map) => !wanted.includes(map)).forEach((map) => map.remove());
  wanted.forEach((map, place) => row.children[place] === map || row.insertBefore(map, row.children[place] ?? null));
  fit(root);
}
