// A small heatmap as a few paths. An element for each cell takes the browser five times as long.

import { shape } from "./dom.js";

const SHADES = 24;

/**
 * @param {Element} svg
 * @param {(number | null)[][]} strengths  [row][column], from -1 to 1. Null leaves a cell out.
 * @param {{left: number, top: number, width: number, height: number}} cell  The first one, with its gap.
 * @param {string[]} paints  Below zero and above it.
 * @param {((row: number, column: number) => string) | null} tip
 */
export function drawGrid(svg, strengths, { left, top, width, height }, paints, tip = null) {
  const gap = Math.min(2, 0.1 * Math.min(width, height));
  const radius = Math.min(4, 0.16 * Math.min(width, height));
  const [across, down] = [width, height].map((size) => size - gap - 2 * radius);
  /** @type {(x: number, y: number) => string} */
  const corner = (x, y) => `a${radius},${radius} 0 0 1 ${x * radius},${y * radius}`;
  const outline = `h${across}${corner(1, 1)}v${down}${corner(-1, 1)}h${-across}${corner(-1, -1)}v${-down}${corner(1, -1)}z`;
  /** @type {Map<number, string>} */
  const paths = new Map();
  for (const [row, own] of strengths.entries()) {
    for (const [column, strength] of own.entries()) {
      if (strength === null) continue;
      const shade = Math.round(SHADES * strength) || 0;
      const box = `M${left + column * width + gap / 2 + radius},${top + row * height + gap / 2}${outline}`;
      paths.set(shade, (paths.get(shade) ?? "") + box);
    }
  }
  const group = /** @type {SVGElement} */ (shape(svg, "g", { class: "grid" }));
  for (const [shade, d] of paths) {
    const fill = shade ? paints[Number(shade > 0)] : "#888";
    shape(group, "path", { d, fill, "fill-opacity": 0.07 + (0.93 * Math.abs(shade)) / SHADES });
  }
  if (!tip) return;
  const title = shape(group, "title", {});
  group.onpointermove = ({ clientX, clientY }) => {
    const frame = svg.getBoundingClientRect();
    const [row, column] = [(clientY - frame.top - top) / height, (clientX - frame.left - left) / width].map(Math.floor);
    title.textContent = strengths[row]?.[column] === undefined ? "" : tip(row, column);
  };
}
