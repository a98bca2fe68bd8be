// A page's question, in which the user and the item are chosen.

import { button, menu } from "./controls.js";
import { add, clipped, isolated } from "./dom.js";
import { drawSearch } from "./search.js";

/** @import { Example, Go, Pair } from "./types.js" */
/** @import { Found } from "./search.js" */

/**
 * @typedef {object} Choices  An offline page has only its examples.
 * @property {Go} go
 * @property {Go} [expect]  Hears of a change that is likely to come.
 * @property {(() => Promise<Example[]>) | null} examples
 * @property {((side: string, query: string) => Promise<Found>) | null} find
 *
 * @typedef {object} Question
 * @property {string} template  With {user} and {item}.
 * @property {string[]} names
 * @property {boolean} generated
 * @property {string} score  Its title, if the page is about another score than the rating.
 * @property {string} [examples]  What its examples are called.
 */

const PARTIES = ["user", "item"];
const LONGEST_NAME = 48;

/** @type {(scene: Pair, template: string) => Question} */
export const questionOf = ({ names, context, about }, template) => ({
  template,
  names,
  generated: context.generated,
  score: about.name === "rating" ? "" : about.title,
});

/** @type {(panel: HTMLElement, choices: Choices) => Promise<void>} */
async function listExamples(panel, { examples, go }) {
  const waiting = add(panel, "p.quiet", "Looking through the test pairs…");
  try {
    const found = (await examples?.()) ?? [];
    waiting.remove();
    for (const { lesson, names, link } of found) {
      const entry = button(
        panel,
        "",
        () => {
          panel.hidePopover();
          go({ output: null, force: null, t: null, draw: null, pointer: null, ...link });
        },
        ".entry",
      );
      add(entry, "b", lesson);
      add(entry, "span.quiet", names.map((name) => clipped(name, LONGEST_NAME)).join(" and "));
    }
  } catch (error) {
    waiting.textContent = /** @type {Error} */ (error).message;
  }
}

/**
 * @param {HTMLElement} root
 * @param {Choices} choices
 * @returns {(question: Question) => void}  A new pair changes only the names, so that a box keeps its focus.
 */
export function drawHeading(root, choices) {
  const { go, expect, find } = choices;
  root.classList.add("mpcn-title");
  let form = "";
  /** By side. @type {((name: string) => void)[]} */
  let showers = [];

  /** @type {(parent: HTMLElement, side: number) => (name: string) => void} */
  function drawName(parent, side) {
    const party = PARTIES[side];
    const holder = add(parent, `span.party.side-${side}`);
    const written = add(holder, "bdi");
    const label = side ? "Item" : "User";
    const showChoice =
      find &&
      drawSearch(holder, {
        label,
        find: (query) => find(party, query),
        choose: (id) => go({ [party]: id }),
        expect: (id) => expect?.({ [party]: id }),
      });
    return (name) => {
      written.textContent = clipped(name, LONGEST_NAME).slice(1, -1);
      holder.title = isolated(name);
      showChoice?.(name);
    };
  }

  /** @param {Question} question */
  function build({ template, generated, score, examples = "Examples" }) {
    root.replaceChildren();
    showers = [];
    const title = add(root, "h1");
    for (const [place, piece] of template.split(/\{(user|item)\}/).entries()) {
      if (place % 2) showers[PARTIES.indexOf(piece)] = drawName(title, PARTIES.indexOf(piece));
      else title.append(piece);
    }
    if (generated) add(root, "span.mpcn-tag", "Demo: generated reviews");
    if (score && find)
      button(root, "Back to the rating", () => go({ output: null })).title = `This is the ${score.toLowerCase()}.`;
    if (choices.examples) menu(root, examples, (panel) => listExamples(panel, choices));
    if (find) button(root, "Random pair", () => go({ random: "1" }));
  }

  return (question) => {
    const { names, ...rest } = question;
    if (JSON.stringify(rest) !== form) build(question);
    form = JSON.stringify(rest);
    showers.forEach((showName, side) => void showName(names[side]));
  };
}
