// One box that finds any user or item. The server searches; what is typed is never overwritten.

/**
 * @typedef {object} Search
 * @property {string} label
 * @property {string} shown  The choice, as it is written.
 * @property {string} hint
 * @property {string} asking  Whom to search among, as a query string.
 * @property {string | null} link  The whole view, for an address that gives only a part of it.
 *
 * @typedef {{found: [string, string][], more?: boolean, fault?: string}} Answer  Ids and labels.
 * @typedef {import("./types.js").Component<Search>} Mounted
 */

/** @type {WeakMap<Element, (component: Mounted) => void>} */
const updaters = new WeakMap();

/**
 * Replaced, not pushed: a new entry in the history would make Back seem to do nothing.
 * @param {string} link
 */
function completeAddress(link) {
  const [whole, given] = [new URLSearchParams(link), [...new URLSearchParams(location.search)]];
  if (given.length < whole.size && given.every(([key, value]) => whole.get(key) === value)) {
    history.replaceState(history.state, "", `?${link}`);
  }
}

/**
 * @param {HTMLElement} root
 * @param {Mounted} component
 */
function build(root, component) {
  root.className = "mpcn-search";
  const label = root.appendChild(document.createElement("label"));
  label.append(component.data.label);
  const input = label.appendChild(document.createElement("input"));
  const list = root.appendChild(document.createElement("ul"));
  Object.assign(list, { role: "listbox", id: `list-${Math.random().toString(36).slice(2)}`, hidden: true });
  Object.assign(input, {
    role: "combobox",
    ariaLabel: component.data.label,
    ariaAutoComplete: "list",
    spellcheck: false,
  });
  input.setAttribute("aria-controls", list.id);
  let [typed, active, entered] = ["", 0, false];
  /** To what is typed now; null while it is on its way. @type {Answer | null} */
  let answer = null;

  async function ask() {
    const query = input.value.trim();
    [typed, active, entered, answer] = [query, 0, false, null];
    open();
    const found = await fetch(`search?${component.data.asking}&${new URLSearchParams({ query })}`, { method: "POST" })
      .then((reply) => reply.json())
      .catch(() => ({ found: [], fault: "The server does not answer. Reload the page." }));
    if (query !== typed || list.hidden) return;
    answer = found;
    open();
  }

  function close() {
    list.replaceChildren();
    [list.hidden, input.ariaExpanded, typed, entered, input.value] = [true, "false", "", false, component.data.shown];
  }

  /** @param {[string, string]} option */
  function choose([id, text]) {
    close();
    input.value = component.data.shown = text;
    if (document.activeElement === input) input.select();
    component.setTriggerValue("chosen", id);
  }

  function open() {
    const offered = answer?.found;
    if (entered && offered?.length) return choose(offered[active]);
    if (document.activeElement !== input) return offered && close();
    [list.hidden, input.ariaExpanded] = [false, "true"];
    if (!offered) return; // the last answer stays until the next comes
    list.replaceChildren(...(offered.length ? [] : [answer?.fault ?? "Nothing matches."]));
    for (const [place, option] of offered.entries()) {
      const row = list.appendChild(document.createElement("li"));
      Object.assign(row, { role: "option", id: `${list.id}-${place}`, textContent: option[1] });
      row.ariaSelected = String(place === active);
      row.onclick = () => choose(option);
    }
    if (answer?.more) list.append("There are more. Keep typing.");
    if (active) list.children[active].scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", `${list.id}-${active}`);
  }

  list.onmousedown = (event) => event.preventDefault(); // the box keeps the focus
  input.onblur = () => entered || close(); // after Enter, the choice is made when the answer comes
  input.onclick = () => {
    if (!list.hidden) return;
    input.value = "";
    ask();
  };
  input.oninput = ask;
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // Safari ends a composition before the key that confirms it arrives, and marks that key with code 229.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Escape") return close();
    if (!(step || (event.key === "Enter" && !list.hidden))) return;
    if (list.hidden) return void input.click();
    // Enter waits for the answer to all that was typed.
    if (step) active = Math.max(0, Math.min(active + step, (answer?.found.length ?? 1) - 1));
    else entered = true;
    event.preventDefault();
    open();
  };
  updaters.set(root, (latest) => {
    component = latest;
    input.placeholder = latest.data.hint;
    if (!list.hidden) return;
    close();
    if (document.activeElement === input) input.select();
  });
}

/** @param {Mounted} component */
export default function (component) {
  const root = /** @type {HTMLElement} */ (component.parentElement.querySelector("div"));
  if (!updaters.has(root)) build(root, component);
  updaters.get(root)?.(component);
  if (component.data.link) completeAddress(component.data.link);
}
