// Two buttons that save the Plotly chart of their own container. Plotly draws the file, here in the browser.
export default function ({ parentElement, data }) {
  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = () => {
      const plot = document.querySelector(`.st-key-${data.container} .js-plotly-plot`);
      if (!plot?.layout) return button.isConnected && setTimeout(button.onclick, 100); // still being drawn
      // On white, whatever the theme: it is meant for a page.
      const paper = { template: {}, paper_bgcolor: "white", plot_bgcolor: "white", font: { color: "black" } };
      const layout = { ...plot.layout, ...paper, margin: { l: 70, r: 20, t: 50, b: 60 } };
      const format = button.textContent.toLowerCase();
      const size = { width: 720, height: plot.layout.height, scale: format === "png" ? 3 : 1 };
      window.Plotly.downloadImage({ data: plot.data, layout }, { format, filename: data.name, ...size });
    };
  }
}
