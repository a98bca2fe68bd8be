// The linked view, in the app.

import { show } from "../../charts/view/main.js";

/** @param {import("./types.js").Component<import("../../charts/view/main.js").View>} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector("div"));
  root.classList.add("mpcn-view");
  show(root, data, (name, value) => setTriggerValue("told", { name, value }));
}
