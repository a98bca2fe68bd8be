// Explain and How it works: what this is, the answer, the picture or the lesson, and the toolbar.

import { button, dialog } from "./controls.js";
import { DETAILS, GLOSSARY } from "./details.js";
import { add, within } from "./dom.js";
import { questionOf } from "./heading.js";
import { drawLesson } from "./lesson.js";
import { moving } from "./motion.js";
import { stateOf } from "./navigator.js";
import { drawSentence, drawUndoForcing, heightBelow, startPage, THREE_COLUMNS } from "./page.js";
import { drawPicture } from "./picture.js";
import { drawToolbar } from "./toolbar.js";
import { startTour } from "./tour.js";

/** @import { Cell, Changes, Link, Scene, Size } from "./types.js" */
/** @import { Host } from "./navigator.js" */

/** @typedef {{picture: boolean, lesson: boolean}} Parts */

const PAPER = "https://arxiv.org/abs/1801.09251";
const [LOWEST, TALLEST] = [430, 760]; // px, of the picture
const PRINTED_WIDTH = 960; // px, on a landscape page

/** The link's `force` with this pointer at this cell. @type {(link: Link, pointer: number, cell: Cell) => Changes} */
function forcing(link, pointer, cell) {
  const others = (link.force?.split("_") ?? []).filter((one) => Number.parseInt(one, 10) !== pointer + 1);
  const own = [pointer, ...cell].map((place) => place + 1).join("-");
  return { force: [...others, own].sort().join("_"), pointer: String(pointer + 1) };
}

/** @type {(lead: HTMLElement, scene: Scene) => void} */
function drawLead(lead, { about }) {
  lead.replaceChildren(`${about.introduction} `);
  if (about.unit !== "stars") return;
  Object.assign(add(lead, "a", "The paper"), { href: PAPER, target: "_blank", rel: "noreferrer" });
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
  if (free && forced.includes(true)) drawUndoForcing(standing, free);
  const trust = add(root, "p.standing");
  button(trust, context.advice, explainVerdict, ".verdict").title = context.verdict;
  if (context.truth) add(trust, "span.quiet", ` ${context.truth}`);
}

/**
 * @param {HTMLElement} root
 * @param {Host<Scene>} host
 * @param {Parts} parts
 * @returns {(link: Link) => void}  Shows a link that comes from outside, as by Back.
 */
export function startExplorer(root, host, parts) {
  const page = startPage(root, host, { answer, room, picture });
  const pictureBox = parts.picture ? add(root, "div.picture") : null;
  const toolbarBox = add(root, "div.toolbar");
  const lessonBox = parts.lesson ? add(root, "div.lessons") : null;

  const { go, now } = page;
  const { save } = host;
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

  /** @param {string} title */
  async function open(title) {
    await page.complete().catch(page.showFault);
    DETAILS[title](dialog(root, title), now().scene, state());
  }

  function answer() {
    const { scene } = now();
    drawLead(page.lead, scene);
    page.showHeading(questionOf(scene, parts.picture ? scene.about.question : "How it works, on {user} and {item}"));
    if (parts.picture) drawSentence(page.answerBox, scene.answer.sentence);
    drawStanding(page.answerBox, scene, save && (() => go({ force: null })), () => open(GLOSSARY));
    showToolbar ??= drawToolbar(toolbarBox, tools, parts.picture);
  }

  /** A stacked picture takes the height that it needs. On a phone, the window's changes with every scroll. */
  function room() {
    const width = root.clientWidth;
    if (!pictureBox || width < THREE_COLUMNS) return { width, height: 0 };
    return { width, height: within(heightBelow(pictureBox) - toolbarBox.offsetHeight - 8, LOWEST, TALLEST) };
  }

  /** @type {(size: Size, more: boolean) => void} */
  function picture(size, more) {
    const { scene, link } = now();
    showToolbar?.(scene, more);
    /** @param {Cell} cell */
    const force = (cell) => go(forcing(link, state().pointer, cell));
    if (pictureBox) {
      pictureBox.style.setProperty("--printed", String(Math.min(1, PRINTED_WIDTH / size.width)));
      moving(pictureBox, () => drawPicture(pictureBox, scene, state(), { go, force: save && force }, size));
    }
    if (lessonBox) drawLesson(lessonBox, scene, state(), size.width, go);
  }

  return page.arrive;
}
