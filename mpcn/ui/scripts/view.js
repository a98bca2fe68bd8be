// The linked view, in the app.

import { show } from "../../view/scripts/main.js";

/** @param {import("./types.js").Component<import("../../view/scripts/main.js").View>} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector("div"));
  root.classList.add("mpcn-view");
  show(root, data, (name, value) => setTriggerValue("sent", { name, value }));
}
