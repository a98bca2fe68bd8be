// From a change of the link to its scene. At most one scene is ever on its way, and the picture comes before the address.

/** @import { Changes, Example, Link, Loadable, Scene, State } from "./types.js" */
/** @import { Found } from "./search.js" */

/**
 * @template S
 * @typedef {{scene: S, link: Link}} Loaded  The link is completed, and without the keys that do not apply.
 */

/**
 * @template S
 * @typedef {object} Host  The app's server, or an offline page's own data.
 * @property {(link: Link, whole: boolean) => Promise<Loaded<S>>} load
 * @property {string[]} keys  Of a link. A change of these needs another scene, as does a change of the pair.
 * @property {(link: Link, isStep: boolean) => void} remember  Back undoes a step, and passes over any other change.
 * @property {((link: Link) => Promise<Example[]>) | null} examples
 * @property {((link: Link, side: string, query: string) => Promise<Found>) | null} find
 * @property {((link: Link, file: string) => Promise<void>) | null} save
 */

/**
 * @typedef {object} Watcher
 * @property {(more: boolean) => void} paint  `more` says that further changes are waiting.
 * @property {(status: {busy: boolean, whole: boolean}) => void} report
 * @property {(error: Error) => void} fail
 */

const STEPS = ["model", "against", "user", "item", "output", "force", "random"];
export const EXPLORER_KEYS = ["draw", "t", "shade"];
const OF_A_RUN = ["force", "pointer", "t"];
/** What stops making sense when something else changes. @type {Record<string, string[]>} */
const DEPENDS = {
  user: [...OF_A_RUN, "new"],
  item: OF_A_RUN,
  random: [...OF_A_RUN, "new"],
  output: [...OF_A_RUN, "shade"],
};
const PAUSE = 80; // ms before the rest of a scene is fetched, so that a quick next change does not wait behind it
const FRESH = 10_000; // ms for which a scene that was fetched ahead is used; the model may be updated at any time

/** @type {(link: Link, keys: string[]) => string} */
const partOf = (link, keys) => JSON.stringify(keys.map((key) => link[key]));

/** @param {Link} link */
const showsEffects = (link) => !["0", "false", undefined].includes(link.effect);

/** @type {(link: Link, changes: Changes) => Link} */
function changed(link, changes) {
  const differing = Object.keys(changes).filter((key) => changes[key] !== (link[key] ?? null));
  const stale = differing.flatMap((key) => DEPENDS[key] ?? []);
  const kept = Object.fromEntries(Object.entries(link).filter(([key]) => !stale.includes(key)));
  const entries = Object.entries({ ...kept, ...changes }).filter(([, value]) => value !== null);
  return /** @type {Link} */ (Object.fromEntries(entries));
}

/** @type {(scene: Scene, link: Link) => State} */
export function stateOf(scene, link) {
  const names = Object.keys(scene.shadings);
  const shade = (link.shade ?? "").split("-").filter((name) => names.includes(name));
  const pointer = Number(link.pointer) - 1;
  return {
    pointer: pointer in scene.forced ? pointer : scene.answer.pointer,
    effect: showsEffects(link),
    byLogit: link.order === "logit",
    shade: shade.length ? shade.slice(0, 2) : names.slice(0, 1),
  };
}

/**
 * @template {Loadable} S
 * @param {Host<S>} host
 * @param {Watcher} watcher
 */
export function startNavigator(host, watcher) {
  /** What is on screen. @type {Loaded<S> | null} */
  let shown = null;
  /** The link that its scene was made for. @type {Link} */
  let asked = {};
  /** @type {{scene: S, done: Promise<void>} | null} */
  let completing = null;
  /** Each gives the next link from the last. @type {((link: Link) => Link)[]} */
  let waiting = [];
  let busy = false;
  /** Whether the next link comes from outside, as by Back. */
  let arriving = false;
  let arrivals = 0;
  /** @type {{asked: string, at: number, loading: Promise<Loaded<S>>} | null} */
  let ahead = null;

  const report = () => watcher.report({ busy, whole: Boolean(shown?.scene.whole) });

  /** @param {Link} link */
  function load(link) {
    const known = ahead?.asked === JSON.stringify(link) && Date.now() - ahead.at < FRESH ? ahead.loading : null;
    ahead = null;
    const afresh = () => host.load(link, showsEffects(link));
    return known ? known.catch(afresh) : afresh();
  }

  /** @param {S} scene */
  async function fill(scene) {
    const whole = (await host.load(asked, true)).scene;
    const updatedMeanwhile = whole.score !== scene.score;
    Object.assign(scene, whole);
    if (updatedMeanwhile && scene === shown?.scene) watcher.paint(waiting.length > 0);
    report();
  }

  /** Give the scene on screen its costly parts. Whoever asks meanwhile waits for the same answer. */
  async function complete() {
    if (!shown || shown.scene.whole) return;
    if (completing?.scene !== shown.scene) completing = { scene: shown.scene, done: fill(shown.scene) };
    await completing.done.finally(() => {
      completing = null;
    });
  }

  /** Take every waiting change at once. */
  async function step() {
    const arrival = arrivals;
    const before = shown?.link ?? {};
    const link = waiting.reduce((found, change) => change(found), before);
    waiting = [];
    const keys = [...STEPS, ...host.keys];
    const sameScene = partOf(link, keys) === partOf(before, keys);
    const enough = shown && sameScene && (shown.scene.whole || !showsEffects(link));
    const next = shown && enough ? { scene: shown.scene, link } : await load(link);
    if (arrival !== arrivals) return;

    shown = next;
    if (!enough) asked = next.link;
    watcher.paint(waiting.length > 0);
    host.remember(next.link, !arriving && partOf(next.link, STEPS) !== partOf(before, STEPS));
    arriving = false;
    setTimeout(() => next.scene === shown?.scene && !busy && complete().catch(watcher.fail), PAUSE);
  }

  async function work() {
    if (busy) return;
    busy = true;
    report();
    while (waiting.length) await step().catch(watcher.fail);
    busy = false;
    report();
  }

  return {
    complete,
    now: () => /** @type {Loaded<S>} */ (shown),
    /** @param {Changes} changes */
    go(changes) {
      waiting.push((last) => changed(last, changes));
      work();
    },
    /** Record a change that is on screen already. @param {Changes} changes */
    note(changes) {
      if (!shown) return;
      if (busy) return void waiting.push((last) => changed(last, changes));
      shown = { scene: shown.scene, link: changed(shown.link, changes) };
      host.remember(shown.link, false);
    },
    /** Start on the scene that these changes would ask for, while the reader is still choosing. @param {Changes} changes */
    expect(changes) {
      if (!shown || busy) return;
      const link = changed(shown.link, changes);
      const loading = load(link);
      loading.catch(() => {}); // it is asked for again, and reported, if it is chosen
      ahead = { asked: JSON.stringify(link), at: Date.now(), loading };
    },
    /** @param {Link} link */
    arrive(link) {
      arrivals++;
      arriving = true;
      waiting = [() => link];
      work();
    },
  };
}
