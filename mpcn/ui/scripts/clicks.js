// While a drag selects, Streamlit passes on no click on a Plotly point. This sends the point's first custom datum.

/** @param {import("./types.js").Component<{chart: string}>} component */
export default function ({ data, setTriggerValue }) {
  const timer = setInterval(() => {
    const plot = /** @type {any} */ (document.querySelector(`.st-key-${data.chart} .js-plotly-plot`));
    if (!plot?.on || plot.listening) return;
    plot.listening = true;
    plot.on("plotly_click", (/** @type {any} */ { points }) => setTriggerValue("clicked", [points[0].customdata[0]]));
  }, 100);
  return () => clearInterval(timer);
}
