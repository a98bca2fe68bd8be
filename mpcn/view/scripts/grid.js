// A small heatmap as a few paths. An element for each cell takes the browser five times as long.

import { shape } from "./dom.js";

const SHADES = 24;

/**
 * @param {Element} svg
 * @param {number[][]} strengths  [row][column], from -1 to 1.
 * @param {{left: number, top: number, width: number, height: number}} cell  The first one, with its gap.
 * @param {string[]} paints  Below zero and above it.
 * @param {(row: number, column: number) => string} tip
 */
export function drawGrid(svg, strengths, { left, top, width, height }, paints, tip) {
  /** @type {Map<number, string>} */
  const paths = new Map();
  for (const [row, own] of strengths.entries()) {
    for (const [column, strength] of own.entries()) {
      const shade = Math.round(SHADES * strength) || 0;
      const box = `M${left + column * width},${top + row * height}h${0.92 * width}v${0.92 * height}h${-0.92 * width}z`;
      paths.set(shade, (paths.get(shade) ?? "") + box);
    }
  }
  const group = /** @type {SVGElement} */ (shape(svg, "g", { class: "grid" }));
  const title = shape(group, "title", {});
  for (const [shade, d] of paths) {
    const fill = shade ? paints[Number(shade > 0)] : "#888";
    shape(group, "path", { d, fill, "fill-opacity": 0.04 + (0.96 * Math.abs(shade)) / SHADES });
  }
  group.onpointermove = ({ clientX, clientY }) => {
    const frame = svg.getBoundingClientRect();
    const [row, column] = [(clientY - frame.top - top) / height, (clientX - frame.left - left) / width].map(Math.floor);
    title.textContent = strengths[row]?.[column] === undefined ? "" : tip(row, column);
  };
}
