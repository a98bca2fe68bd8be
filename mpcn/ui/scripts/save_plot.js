// Two buttons that save the Plotly chart of their own container. Plotly draws the file, here in the browser.

/** @param {import("./types.js").Component<{container: string, name: string, caption: string}>} component */
export default function ({ parentElement, data }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector("div"));
  root.className = "mpcn-save";
  root.replaceChildren();
  for (const format of ["svg", "png"]) {
    const button = root.appendChild(document.createElement("button"));
    button.textContent = format.toUpperCase();
    button.onclick = function save() {
      const plot = /** @type {any} */ (document.querySelector(`.st-key-${data.container} .js-plotly-plot`));
      if (!plot?.layout) return button.isConnected && setTimeout(save, 100); // still being drawn
      // On white, whatever the theme: it is meant for a page.
      const paper = { template: {}, paper_bgcolor: "white", plot_bgcolor: "white", font: { color: "black" } };
      const title = { text: data.caption, font: { size: 12 }, x: 0.01, y: 0.985 };
      const layout = { ...plot.layout, ...paper, title, margin: { l: 70, r: 20, t: 80, b: 60 } };
      const size = { width: 720, height: plot.layout.height + 40, scale: format === "png" ? 3 : 1 };
      const { Plotly } = /** @type {any} */ (window);
      Plotly.downloadImage({ data: plot.data, layout }, { format, filename: data.name, ...size }).catch(() => {
        root.append(" The chart could not be saved. Reload the page and try again.");
      });
    };
  }
}
