// The view, in the app: the whole explorer, or a piece of it on a page that Python lays out.

import { startChange } from "../../view/scripts/change.js";
import { startComparison } from "../../view/scripts/comparison.js";
import { add } from "../../view/scripts/dom.js";
import { startExplorer } from "../../view/scripts/explorer.js";
import { drawHeading } from "../../view/scripts/heading.js";
import { EXPLORER_KEYS } from "../../view/scripts/navigator.js";
import { showPart } from "../../view/scripts/parts.js";
import { drawSearch } from "../../view/scripts/search.js";
import { startTemperature } from "../../view/scripts/temperature_page.js";
import {
  completeAddress,
  disagreementsOnServer,
  examplesOnServer,
  findOnServer,
  linkOf,
  saveFromServer,
  scenesFromServer,
} from "./server.js";

/** @import { Go, Link } from "../../view/scripts/types.js" */

/**
 * Each builds its element once, and returns what to do with each of Python's later messages.
 * @typedef {(root: HTMLElement, latest: () => {data: any, go: Go}) => () => void} Builder
 */

/** @typedef {Omit<import("./server.js").Host, "load" | "keys">} Services */

/**
 * The address is such a page's truth. It changes first, and Python hears of it afterwards.
 * @param {HTMLElement} root
 * @param {Parameters<Builder>[1]} latest
 * @param {(services: Services) => (link: Link) => void} start
 */
function buildPage(root, latest, start) {
  const { pathname } = location;
  const isHere = () => root.isConnected && location.pathname === pathname;
  /** The address that is on screen, or on its way there. @type {string | null} */
  let address = null;

  /** @type {(link: Link, isStep: boolean) => void} */
  function remember(link, isStep) {
    const query = `?${new URLSearchParams(link)}`;
    if (!isHere() || query === location.search) return;
    history[isStep ? "pushState" : "replaceState"]({}, "", query);
    address = location.search;
    // Streamlit reads the address only after Back or Forward, so it is told that one has happened.
    requestAnimationFrame(() => setTimeout(() => isHere() && dispatchEvent(new PopStateEvent("popstate"))));
  }

  const show = start({ remember, examples: examplesOnServer, find: findOnServer, save: saveFromServer });

  function follow() {
    if (!root.isConnected) return removeEventListener("popstate", follow);
    if (!isHere() || location.search === address) return;
    address = location.search;
    // A change of page empties the address, and then Python knows the view.
    show(address.length > 1 ? linkOf(address) : latest().data.link);
  }
  addEventListener("popstate", follow);
  return follow;
}

/** @type {Record<string, Builder>} */
const BUILDERS = {
  explorer(root, latest) {
    const { lesson } = latest().data;
    const scenes = { load: scenesFromServer("scene", lesson ? { lesson: "" } : {}), keys: EXPLORER_KEYS };
    const parts = { picture: !lesson, lesson };
    return buildPage(root, latest, (services) => startExplorer(root, { ...services, ...scenes }, parts));
  },
  temperature(root, latest) {
    const scenes = { load: scenesFromServer("temperatures"), keys: ["draw", "temperatures"] };
    return buildPage(root, latest, (services) => startTemperature(root, { ...services, ...scenes }));
  },
  comparison(root, latest) {
    const scenes = { load: scenesFromServer("comparison"), keys: [], examples: disagreementsOnServer };
    return buildPage(root, latest, (services) => startComparison(root, { ...services, ...scenes }));
  },
  address: (_, latest) => () => completeAddress(latest().data.link),
  heading(root, latest) {
    const show = drawHeading(root, {
      go: (changes) => latest().go(changes),
      examples: () => examplesOnServer(latest().data.link),
      find: (side, query) => findOnServer(latest().data.link, side, query),
    });
    return () => show(latest().data.question);
  },
  search(root, latest) {
    const { label } = latest().data;
    add(root, "span", label);
    const show = drawSearch(add(root, "span.boxed"), {
      label,
      find: (query) => findOnServer({ ...latest().data.link, user: "" }, "item", query),
      choose: (item) => latest().go({ item }),
    });
    return () => show(latest().data.name);
  },
  change(root, latest) {
    const show = startChange(root, (changes) => latest().go(changes));
    return () => show(latest().data.content, latest().data.link);
  },
  part: (root, latest) => () => showPart(root, latest().data),
};

/** @type {WeakMap<HTMLElement, {data: any, go: Go, update: () => void}>} */
const built = new WeakMap();

/** @param {import("./types.js").Component<{builder: string}>} component */
export default function ({ parentElement, data, setTriggerValue }) {
  const root = /** @type {HTMLElement} */ (parentElement.querySelector("div"));
  // Told after the paint, so that the answer never waits for the server.
  /** @type {Go} */
  const go = (changes) => void requestAnimationFrame(() => setTimeout(() => setTriggerValue("sent", changes)));
  const known = built.get(root);
  const latest = Object.assign(known ?? { update() {} }, { data, go });
  if (!known) {
    root.classList.add("mpcn-view");
    built.set(root, latest);
    latest.update = BUILDERS[data.builder](root, () => latest);
  }
  latest.update();
}
