// The page around the picture: what this is, the question, the answer, and the toolbar.

import { button, dialog } from "./controls.js";
import { DETAILS, GLOSSARY } from "./details.js";
import { add, within } from "./dom.js";
import { drawHeading } from "./heading.js";
import { measurer } from "./labels.js";
import { drawLesson } from "./lesson.js";
import { moving } from "./motion.js";
import { startNavigator, stateOf } from "./navigator.js";
import { drawPicture, THREE_COLUMNS } from "./picture.js";
import { hideTip } from "./tip.js";
import { drawToolbar } from "./toolbar.js";
import { startTour } from "./tour.js";

/** @import { Cell, Changes, Link, Scene } from "./types.js" */
/** @import { Host } from "./navigator.js" */

/** @typedef {{picture: boolean, lesson: boolean}} Parts */

const PAPER = "https://arxiv.org/abs/1801.09251";
const [LOWEST, TALLEST] = [430, 760]; // px, of the picture
const SENTENCE_SIZES = [17, 16, 15]; // px
const PRINTED_WIDTH = 960; // px, on a landscape page

/** The link's `force` with this pointer at this cell. @type {(link: Link, pointer: number, cell: Cell) => Changes} */
function forcing(link, pointer, cell) {
  const others = (link.force?.split("_") ?? []).filter((one) => Number.parseInt(one, 10) !== pointer + 1);
  const own = [pointer, ...cell].map((place) => place + 1).join("-");
  return { force: [...others, own].sort().join("_"), pointer: String(pointer + 1) };
}

/** From the top of its page, however far that is scrolled. @param {HTMLElement} element */
function topOf(element) {
  let top = element.getBoundingClientRect().top;
  for (let parent = element.parentElement; parent; parent = parent.parentElement) top += parent.scrollTop;
  return top;
}

/** @type {(lead: HTMLElement, scene: Scene) => void} */
function drawLead(lead, { about }) {
  lead.replaceChildren(`${about.introduction} `);
  if (about.unit !== "stars") return;
  Object.assign(add(lead, "a", "The paper"), { href: PAPER, target: "_blank", rel: "noreferrer" });
}

/** On one line if any size allows, so that the map keeps its place. @type {(root: HTMLElement, text: string, width: number) => void} */
function drawSentence(root, text, width) {
  const measure = measurer(root);
  const size = SENTENCE_SIZES.find((size) => measure(text, size) < 0.98 * width) ?? SENTENCE_SIZES[1];
  add(root, "p.sentence", text).style.fontSize = `${size}px`;
}

/**
 * How typical this pair is, and the verdict on the whole model.
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {(() => void) | null} free  Undoes any forcing.
 * @param {() => void} explainVerdict
 */
function drawStanding(root, { answer, context, forced }, free, explainVerdict) {
  const standing = add(root, "p.standing", `${[...answer.notes, context.standing].join(" ")} `);
  if (free && forced.includes(true)) button(standing, "Undo forcing", free, ".plain.inviting").dataset.focus = "undo";
  const trust = add(root, "p.standing");
  button(trust, context.advice, explainVerdict, ".verdict").title = context.verdict;
  if (context.truth) add(trust, "span.quiet", ` ${context.truth}`);
}

/**
 * Give the focus to what replaces the focused element, or else to the map.
 * @param {HTMLElement} root
 * @param {() => void} redraw
 */
function keepingFocus(root, redraw) {
  const focused = root.querySelector("[data-focus]:focus");
  redraw();
  if (!focused || focused.isConnected) return;
  const heirs = [focused.getAttribute("data-focus"), "map"].map((name) => root.querySelector(`[data-focus="${name}"]`));
  /** @type {HTMLElement | undefined} */ (heirs.find(Boolean))?.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} root
 * @param {Host} host
 * @param {Parts} parts
 * @returns {(link: Link) => void}  Shows a link that comes from outside, as by Back.
 */
export function startExplorer(root, host, parts) {
  root.classList.add("explorer");
  const lead = add(root, "p.lead");
  const headingBox = add(root, "div");
  const answerBox = add(root, parts.picture ? "div.answer" : "div");
  const faultBox = add(root, "div");
  const pictureBox = parts.picture ? add(root, "div.picture") : null;
  const toolbarBox = add(root, "div.toolbar");
  const lessonBox = parts.lesson ? add(root, "div.lessons") : null;
  answerBox.ariaLive = "polite";

  const { go, expect, now, complete, arrive } = startNavigator(host, {
    paint(more) {
      faultBox.replaceChildren();
      keepingFocus(root, () => paint(more));
    },
    report({ busy, whole }) {
      root.ariaBusy = String(busy);
      root.dataset.whole = String(whole);
    },
    fail: showFault,
  });
  const { find, examples, save } = host;
  const showHeading = drawHeading(headingBox, {
    go,
    expect,
    examples: examples && (() => examples(now().link)),
    find: find && ((side, query) => find(now().link, side, query)),
  });
  const state = () => stateOf(now().scene, now().link);
  /** @type {Parameters<typeof drawToolbar>[1]} */
  const tools = {
    go,
    open,
    now: () => ({ scene: now().scene, state: state() }),
    tour: (opener) => startTour(root, now().scene, opener),
    save: save && ((file) => save({ ...now().link, pointer: String(state().pointer + 1) }, file)),
  };
  /** @type {ReturnType<typeof drawToolbar> | null} */
  let showToolbar = null;
  /** The room that the picture was drawn for. */
  let drawnFor = "";

  /** @param {Error} error */
  function showFault(error) {
    faultBox.replaceChildren();
    add(faultBox, "p.fault", error.message).role = "alert";
  }

  /** @param {string} title */
  async function open(title) {
    await complete().catch(showFault);
    DETAILS[title](dialog(root, title), now().scene, state());
  }

  /** A stacked picture takes the height that it needs. On a phone, the window's changes with every scroll. */
  function room() {
    const width = root.clientWidth;
    if (!pictureBox || width < THREE_COLUMNS) return { width, height: 0 };
    const left = Math.floor(innerHeight - topOf(pictureBox) - toolbarBox.offsetHeight - 8);
    return { width, height: within(left, LOWEST, TALLEST) };
  }

  /** @param {boolean} more */
  function paint(more) {
    const { scene, link } = now();
    const { about, answer, context } = scene;
    const width = root.clientWidth;
    hideTip(root);
    drawLead(lead, scene);
    showHeading({
      template: parts.picture ? about.question : "How it works, on {user} and {item}",
      names: scene.names,
      generated: context.generated,
      score: about.name === "rating" ? "" : about.title,
    });
    answerBox.replaceChildren();
    if (parts.picture) drawSentence(answerBox, answer.sentence, width);
    drawStanding(answerBox, scene, save && (() => go({ force: null })), () => open(GLOSSARY));
    showToolbar ??= drawToolbar(toolbarBox, tools, parts.picture);
    showToolbar(scene, more);

    const size = room();
    drawnFor = JSON.stringify(size);
    /** @param {Cell} cell */
    const force = (cell) => go(forcing(link, state().pointer, cell));
    if (pictureBox) {
      pictureBox.style.setProperty("--printed", String(Math.min(1, PRINTED_WIDTH / size.width)));
      moving(pictureBox, () => drawPicture(pictureBox, scene, state(), { go, force: save && force }, size));
    }
    if (lessonBox) drawLesson(lessonBox, scene, state(), size.width, go);
  }

  function fit() {
    if (!root.isConnected) return removeEventListener("resize", fit);
    if (matchMedia("print").matches) return; // on paper the picture is scaled
    if (drawnFor && root.clientWidth && JSON.stringify(room()) !== drawnFor) keepingFocus(root, () => paint(false));
  }
  // Its surroundings are watched too, since a line that appears above it takes from its height.
  const watching = new ResizeObserver(() => requestAnimationFrame(fit));
  for (const box of [root, root.closest("[data-testid=stMainBlockContainer]") ?? root]) watching.observe(box);
  addEventListener("resize", fit);
  return arrive;
}
