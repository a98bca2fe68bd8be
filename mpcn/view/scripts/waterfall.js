// A score's parts, from the average to the answer. A step opens into its own parts.

import { add, plain } from "./dom.js";

/** @import { Cell, Scene, Waterfall } from "./types.js" */

/**
 * @param {Element} parent
 * @param {Waterfall} waterfall
 * @param {Scene["colours"]} colours
 * @param {(cell: Cell | null) => void} point  Hears of the review that the mouse or the focus is on.
 */
export function drawWaterfall(parent, waterfall, colours, point = () => {}) {
  const { steps, low, high, unit } = waterfall;
  const list = add(parent, "div.waterfall");
  /** @param {number} value */
  const share = (value) => `${(100 * value) / (high - low)}%`;
  for (const step of steps) {
    const holder = step.parts ? add(list, "details") : list;
    const row = add(holder, step.parts ? "summary.step" : "div.step");
    add(row, "b", step.value).style.color = colours[step.paint];
    add(row, "bdi", step.label).style.color = colours[step.side];
    const { style } = add(add(row, "span.axis"), "i");
    style.left = share(Math.min(step.start, step.end) - low);
    style.width = share(Math.abs(step.end - step.start));
    style.background = colours[step.paint];
    row.title = step.label;
    if (step.cell.some((place) => place >= 0)) {
      row.tabIndex = 0;
      row.onmouseenter = row.onfocus = () => point(step.cell);
      row.onmouseleave = row.onblur = () => point(null);
    }
    const { parts } = step;
    if (parts) holder.addEventListener("toggle", () => drawWaterfall(holder, parts, colours, point), { once: true });
  }
  const foot = add(list, "div.step.quiet.small");
  add(foot, "span");
  add(foot, "span");
  const ends = add(foot, "span.ends");
  for (const text of [plain(low, 1), unit, plain(high, 1)]) add(ends, "span", text);
}
