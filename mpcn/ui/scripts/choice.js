// Our own HTML, whose buttons reach Python. Users' text in it has been escaped by show.html.

/** @param {import("./types.js").Component<{html: string}>} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const root = /** @type {HTMLElement & {drawn?: string}} */ (parentElement.querySelector("div"));
  root.className = "mpcn";
  const scrolled = root.firstElementChild?.scrollTop ?? 0;
  if (root.drawn !== data.html) root.innerHTML = root.drawn = data.html;
  root.firstElementChild?.scrollTo(0, scrolled);
  root.onclick = ({ target }) => {
    const button = /** @type {HTMLElement} */ (target).closest("button");
    if (button) setTriggerValue("pressed", button.value);
  };
}
