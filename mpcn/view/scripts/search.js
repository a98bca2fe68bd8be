// One box that finds any user or item. The server searches; what is typed is never overwritten.

import { add } from "./dom.js";

const RESTING = 70; // ms

/**
 * @typedef {{found: [string, string][], more?: boolean, fault?: string}} Found  Ids and labels.
 *
 * @typedef {object} Search
 * @property {string} label
 * @property {(query: string) => Promise<Found>} find
 * @property {(id: string) => void} choose
 * @property {(id: string) => void} [expect]  Hears of an option that the reader rests on.
 */

/**
 * @param {HTMLElement} root
 * @param {Search} search
 * @returns {(name: string) => void}  Shows the present choice.
 */
export function drawSearch(root, { label, find, choose, expect }) {
  root.classList.add("search");
  const input = /** @type {HTMLInputElement} */ (add(root, "input"));
  const list = add(root, "ul");
  Object.assign(list, { role: "listbox", id: `list-${Math.random().toString(36).slice(2)}`, hidden: true });
  Object.assign(input, { role: "combobox", ariaLabel: label, ariaAutoComplete: "list", spellcheck: false });
  Object.assign(input, { placeholder: "Search", size: 1 });
  input.setAttribute("aria-controls", list.id);
  let shown = "";
  let typed = "";
  let active = 0;
  let entered = false;
  /** To what is typed now; null while it is on its way. @type {Found | null} */
  let answer = null;

  let resting = 0;

  /** @param {[string, string] | undefined} option */
  function restOn(option) {
    clearTimeout(resting);
    if (option) resting = setTimeout(() => expect?.(option[0]), RESTING);
  }

  async function ask() {
    const query = input.value.trim();
    typed = query;
    active = 0;
    entered = false;
    answer = null;
    restOn(undefined);
    open();
    const found = await find(query).catch((error) => ({ found: [], fault: error.message }));
    if (query !== typed || list.hidden) return;
    answer = found;
    open();
  }

  function close() {
    restOn(undefined);
    list.replaceChildren();
    list.hidden = true;
    input.ariaExpanded = "false";
    input.value = shown;
    typed = "";
    entered = false;
    if (document.activeElement === input) input.select();
  }

  /** @param {[string, string]} option */
  function take([id]) {
    close();
    choose(id);
  }

  function open() {
    const offered = answer?.found;
    if (entered && offered?.length) return take(offered[active]);
    if (document.activeElement !== input) return offered && close();
    list.hidden = false;
    input.ariaExpanded = "true";
    if (!offered) return; // the last answer stays until the next comes
    list.replaceChildren(...(offered.length ? [] : [answer?.fault ?? "Nothing matches."]));
    for (const [place, option] of offered.entries()) {
      const row = add(list, "li", option[1]);
      Object.assign(row, { role: "option", id: `${list.id}-${place}`, ariaSelected: String(place === active) });
      row.onclick = () => take(option);
      row.onmouseenter = () => restOn(option);
    }
    restOn(offered[active]);
    if (answer?.more) list.append("There are more. Keep typing.");
    list.style.left = "0";
    list.style.left = `${Math.min(0, innerWidth - 8 - list.getBoundingClientRect().right)}px`;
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

  return (name) => {
    shown = name;
    if (list.hidden) close();
  };
}
