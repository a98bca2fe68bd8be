// Streamlit sends a component's whole script with every change of its data. So the large one is fetched once, by URL.

const view = await import(new URL("view.js", location.href).href);
export default view.default;
