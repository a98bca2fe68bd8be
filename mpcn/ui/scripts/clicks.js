// While a drag selects, Streamlit passes on no click on a Plotly point. This sends the point's first custom datum.
// It also marks one point, counted from 1.

/** @param {import("./types.js").Component<{chart: string, marked: number, colour: string}>} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const style = parentElement.querySelector("style") ?? parentElement.appendChild(document.createElement("style"));
  const ring = `stroke: ${data.colour} !important; stroke-width: 7px !important; opacity: 1 !important;`;
  style.textContent = `.st-key-${data.chart} .point:nth-child(${data.marked}) { ${ring} }`;
  const timer = setInterval(() => {
    const plot = /** @type {any} */ (document.querySelector(`.st-key-${data.chart} .js-plotly-plot`));
    if (!plot?.on || plot.listening) return;
    plot.listening = true;
    // Plotly would take a swipe as a box. Kept from it, a swipe scrolls the page, and a tap still comes as a click.
    plot.addEventListener("touchstart", (/** @type {Event} */ event) => event.stopPropagation(), true);
    plot.on("plotly_click", (/** @type {any} */ { points }) => setTriggerValue("clicked", [points[0].customdata[0]]));
  }, 100);
  return () => clearInterval(timer);
}
