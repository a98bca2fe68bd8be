// Under the picture: the temperature, and the way to everything that is not on the first screen.

import { button, drawSaving, menu, savingButton, select, slider, switcher } from "./controls.js";
import { DETAILS } from "./details.js";
import { add } from "./dom.js";

/** @import { Go, Scene, State } from "./types.js" */

/**
 * @typedef {object} Tools
 * @property {Go} go
 * @property {() => {scene: Scene, state: State}} now
 * @property {(title: string) => void} open  One of the details.
 * @property {(opener: HTMLElement) => void} tour
 * @property {((file: string) => Promise<void>) | null} save  Null in an offline page.
 */

const FIGURES = { affinity: "The map", effect: "The map of effects", words: "The words", waterfall: "The sum" };

/**
 * @param {HTMLElement} parent
 * @param {Tools} tools
 * @returns {(scene: Scene, more: boolean) => void}
 */
function drawHeat(parent, { go, now }) {
  const heat = add(parent, "label.heat");
  heat.title = "A pointer adds Gumbel noise, times this temperature, to each review's logit.";
  const reading = add(heat, "b");
  add(heat, "span.quiet", "best match");
  const input = slider(heat, "Temperature", 2, 0, (stop) => {
    const { temperatures, usual } = now().scene.context;
    go({ t: temperatures[stop] === usual ? null : String(temperatures[stop]) });
  });
  add(heat, "span.quiet", "at random");
  return ({ run, about, context }, more) => {
    const { temperature, score } = run;
    reading.textContent = `Temperature ${temperature}`;
    input.ariaValueText = `${temperature}: the ${about.noun} is ${score}`;
    input.max = String(context.temperatures.length - 1);
    // The thumb must not jump back to an earlier answer while it is being moved.
    if (!more) input.value = String(context.temperatures.indexOf(temperature));
  };
}

/** @type {(panel: HTMLElement, tools: Tools) => void} */
function fillView(panel, { go, now, open }) {
  const { scene, state } = now();
  /** @type {(name: string, labels: string[], on: boolean, key: string, value: string) => void} */
  const choice = (name, labels, on, key, value) => {
    const field = add(panel, "div.field");
    add(field, "span", name);
    switcher(field, name, labels, Number(on), (second) => go({ [key]: second ? value : null }));
  };
  choice("Colour the map by", ["Match", "Effect"], state.effect, "effect", "1");
  choice("Order the reviews", ["By date", "By logit"], state.byLogit, "order", "logit");

  /** @type {[string, string][]} */
  const shadings = Object.entries(scene.shadings).map(([name, { label }]) => [name, label]);
  if (shadings.length > 1) {
    const boxes = [
      select(panel, "Shade words by", shadings, state.shade[0]),
      select(panel, "Beside it", [["", "Nothing"], ...shadings], state.shade[1] ?? ""),
    ];
    for (const box of boxes) {
      box.onchange = () => {
        const shade = boxes
          .map(({ value }) => value)
          .filter(Boolean)
          .join("-");
        go({ shade: shade === shadings[0][0] ? null : shade });
      };
    }
  }
  for (const title of Object.keys(DETAILS)) {
    button(
      panel,
      title,
      () => {
        panel.hidePopover();
        open(title);
      },
      ".entry",
    );
  }
}

/** @type {(panel: HTMLElement, scene: Scene, save: (file: string) => Promise<void>) => void} */
function fillSave(panel, scene, save) {
  const files = add(panel, "div.controls");
  const figure = select(panel, "Figure", Object.entries(FIGURES), "affinity");
  drawSaving(panel, () => figure.value, save);
  const fault = add(panel, "div");
  for (const [label, suffix] of Object.entries({ "HTML page": "html", JSON: "json", CSV: "csv" })) {
    savingButton(files, label, () => save(`explanation.${suffix}`), fault);
  }
  add(panel, "p.quiet.small", `These files hold ${scene.context.holds}. The JSON and the CSV also hold user ids.`);
}

/** @param {HTMLElement} parent */
function drawCopyLink(parent) {
  const copy = button(
    parent,
    "Copy link",
    async () => {
      // A browser offers its clipboard only over https or on this machine.
      const copied = await navigator.clipboard?.writeText(location.href).then(
        () => true,
        () => false,
      );
      copy.textContent = copied ? "Copied" : "Copy the address above";
      setTimeout(() => copy.replaceChildren("Copy link"), 2000);
    },
    ".plain",
  );
  copy.ariaLive = "polite";
}

/**
 * @param {HTMLElement} root
 * @param {Tools} tools
 * @param {boolean} forPicture  Otherwise it is for the lesson alone.
 * @returns {(scene: Scene, more: boolean) => void}
 */
export function drawToolbar(root, tools, forPicture) {
  const { save, now } = tools;
  const showHeat = drawHeat(root, tools);
  const others = add(root, "div.controls");
  if (!forPicture) {
    const fault = add(root, "div");
    if (save) savingButton(others, "Offline lesson", () => save("lesson.html"), fault);
    add(others, "span.quiet.small", "The file holds the reviews and names of this pair and of the examples.");
    return showHeat;
  }
  menu(others, "View", (panel) => fillView(panel, tools), ".plain");
  if (save) {
    menu(others, "Save", (panel) => fillSave(panel, now().scene, save), ".plain");
    drawCopyLink(others);
  }
  const tour = button(others, "Show me how to read this", () => tools.tour(tour), ".plain.inviting");
  return showHeat;
}
