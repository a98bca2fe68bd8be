// Every part of a score, from the average to the answer. A step opens into its own parts.

import { add, inked, plain } from "./dom.js";

/** @import { Colours, Waterfall } from "./types.js" */

/**
 * @param {Element} parent
 * @param {Waterfall} waterfall
 * @param {Colours} colours
 */
export function drawWaterfall(parent, waterfall, colours) {
  const { steps, low, high, unit } = waterfall;
  const list = add(parent, "div.waterfall");
  /** @param {number} value */
  const share = (value) => `${(100 * value) / (high - low)}%`;
  for (const step of steps) {
    const holder = step.parts ? add(list, "details") : list;
    const row = add(holder, step.parts ? "summary.step" : "div.step");
    add(row, "b", step.value).style.color = inked(colours[step.paint]);
    const label = add(row, "bdi", step.label);
    if (colours[step.side]) label.style.color = inked(colours[step.side]);
    const { style } = add(add(row, "span.axis"), "i");
    style.left = share(Math.min(step.start, step.end) - low);
    style.width = share(Math.abs(step.end - step.start));
    style.background = colours[step.paint];
    row.title = step.label;
    const { parts } = step;
    if (parts) holder.addEventListener("toggle", () => drawWaterfall(holder, parts, colours), { once: true });
  }
  const foot = add(list, "div.step.quiet.small");
  add(foot, "span");
  add(foot, "span");
  const ends = add(foot, "span.ends");
  for (const text of [plain(low, 1), unit, plain(high, 1)]) add(ends, "span", text);
}
