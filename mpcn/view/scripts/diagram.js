// The whole network at a glance: a column for each step, with this pair's own values on the way through.

import { partiesOf } from "./cards.js";
import { add, clipped, counted, descending, shape, within } from "./dom.js";
import { drawGrid } from "./grid.js";
import { headOf } from "./logits.js";
import { isWord, match } from "./matching.js";
import { scalesOf } from "./shading.js";
import { boxesFrom, curve } from "./wires.js";

/** @import { LessonStep, Scene, State } from "./types.js" */

/**
 * @typedef {{scene: Scene, state: State, step: LessonStep}} At
 * @typedef {(lane: number) => HTMLElement} Nodes  Makes a step's box: 0 for the user, 1 for the item, or BOTH.
 */

const BOTH = 2;
const ASIDE = 3; // beside the way from the reviews to the score
const ART = 96; // px

/** @type {(node: HTMLElement, strengths: number[][], height: number, paints: string[]) => void} */
function drawTile(node, strengths, height, paints) {
  const svg = shape(node, "svg", { width: ART, height, "aria-hidden": "true" });
  drawGrid(
    svg,
    strengths,
    { left: 0, top: 0, width: ART / strengths[0].length, height: height / strengths.length },
    paints,
  );
}

/** By the kind of a step's picture. @type {Record<string, (nodes: Nodes, at: At) => void>} */
const NODES = {
  vectors(nodes, { scene, step }) {
    for (const [side, vector] of step.sides.entries()) {
      if (!vector.length) continue;
      const most = Math.max(1e-9, ...vector.map(Math.abs));
      const strengths = vector.map((value) => Math.sign(value) * Math.sqrt(Math.abs(value) / most));
      const across = Math.ceil(Math.sqrt(2 * vector.length));
      const rows = Array.from({ length: Math.ceil(vector.length / across) }, (_, row) =>
        strengths.slice(row * across, (row + 1) * across),
      );
      const node = nodes(side);
      drawTile(node, rows, ART / 2, [scene.colours.down, scene.colours.up]);
      add(node, "span.quiet", `${vector.length} numbers for each review`);
    }
  },
  bars(nodes, { step }) {
    add(
      nodes(0),
      "span",
      step.rows
        .slice(0, 3)
        .map(([word]) => clipped(word, 14))
        .join(", "),
    );
    add(nodes(1), "span.quiet", "A weight for each word");
  },
  map(nodes, { scene, state }) {
    const { cells, shades } = headOf(scene, state.pointer);
    const node = nodes(BOTH);
    const strengths = cells.map((row) => row.map((cell) => within((cell - shades[0]) / (shades[1] - shades[0]))));
    if (strengths[0]?.length) drawTile(node, strengths, Math.min(ART, 16 * cells.length), ["", scene.colours.accent]);
    add(node, "span.quiet", "Every review against every review");
  },
  draws(nodes, { scene, state }) {
    for (const [side, picks] of scene.run.picks.entries()) {
      const review = scene.reviews[side][picks[state.pointer]];
      const node = nodes(side);
      add(node, "span.quiet", `Pointer ${state.pointer + 1} picks`);
      add(
        node,
        `b.ink-${side}`,
        review
          ? partiesOf(scene, side, review)
              .map((name) => clipped(name, 32))
              .join(" on ")
          : "nothing",
      );
    }
  },
  tau(nodes) {
    add(nodes(ASIDE), "span.quiet", "Only in training: soft picks carry the gradient");
  },
  words(nodes, { scene, state }) {
    const cell = scene.run.cells[state.pointer];
    const found = match(scene, state.pointer, cell);
    const [scale] = scalesOf(scene, { ...state, shade: Object.keys(scene.shadings).slice(0, 1) }, cell, found);
    if (scale.kind !== "attention") return void add(nodes(BOTH), "span.quiet", "The words that both sides use");
    for (const [side, words] of found.words.entries()) {
      const node = nodes(side);
      add(node, "span.quiet", "Most attention");
      const ranked = descending(scale.values[side]).filter((word) => isWord(words[word]));
      const firstUses = ranked.filter((word, at) => ranked.findIndex((other) => words[other] === words[word]) === at);
      for (const word of firstUses.slice(0, 3)) {
        add(node, "span.word", clipped(words[word], 14)).style.background = scale.shade(scale.values[side][word]);
      }
    }
  },
  sum(nodes, { scene }) {
    const node = nodes(BOTH);
    add(node, "span.quiet", `${counted(scene.forced.length, "pointer")}, and all else, give the ${scene.about.noun}`);
    add(node, "b.score", scene.run.score);
  },
};

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 * @param {State} state
 * @param {LessonStep[]} steps
 * @param {(place: number) => void} visit  Goes to a step.
 */
export function drawDiagram(root, scene, state, steps, visit) {
  const diagram = add(add(root, "div.diagram-box"), "div.diagram");
  diagram.style.setProperty("--columns", String(steps.length + 1));
  const wires = shape(diagram, "svg", { class: "wires", "aria-hidden": "true" });
  /** @type {{node: HTMLElement, lane: number, column: number}[]} */
  const drawn = [];
  /** @type {(column: number) => Nodes} */
  const nodesOf = (column) => (lane) => {
    const node = add(diagram, `div.node.lane-${lane}`);
    node.style.gridColumn = String(column + 1);
    drawn.push({ node, lane, column });
    return node;
  };

  for (const [side, reviews] of scene.reviews.entries()) {
    const node = nodesOf(0)(side);
    add(node, "span.quiet", `${counted(reviews.length, "review")} ${side ? "of" : "by"}`);
    add(node, `b.ink-${side}`, clipped(scene.names[side], 40));
  }
  for (const [place, step] of steps.entries()) {
    const title = add(diagram, "button.plain", `${place + 1}. ${step.name}`);
    title.style.gridColumn = String(place + 2);
    title.onclick = () => visit(place);
    (NODES[step.picture] ?? NODES.draws)(nodesOf(place + 1), { scene, state, step });
  }

  const boxOf = boxesFrom(diagram);
  const paths = [0, 1].flatMap((side) => {
    const way = drawn.filter(({ lane }) => lane === side || lane === BOTH).map(({ node }) => boxOf(node));
    return way.slice(1).map((to, place) => {
      const from = [way[place].right, way[place].y];
      const tip = `m-6,-4l6,4l-6,4`;
      return { d: `M${from}${curve(from, [to.left - 6, to.y])}h5${tip}`, stroke: scene.colours.sides[side] };
    });
  });
  for (const path of paths) shape(wires, "path", { ...path, "stroke-width": 1.6 });
}
