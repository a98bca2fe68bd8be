// Our own HTML, whose buttons reach Python. One element draws far sooner than many. show.html has escaped users' text.

/** @param {import("./types.js").Component<{html: string, now: string[]}>} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const root = /** @type {HTMLElement & {drawn?: string}} */ (parentElement.querySelector("div"));
  root.className = "mpcn";
  if (root.drawn !== data.html) {
    const scrolled = root.firstElementChild?.scrollTop ?? 0;
    root.innerHTML = root.drawn = data.html;
    root.firstElementChild?.scrollTo(0, scrolled);
  }
  for (const row of root.querySelectorAll("tr")) {
    row.ariaCurrent = data.now.includes(row.querySelector("button")?.value ?? "") ? "true" : null;
  }
  root.onclick = ({ target }) => {
    const button = /** @type {HTMLElement} */ (target).closest("button");
    if (button) setTriggerValue("pressed", button.value);
  };
}
