// The app's server and the browser's address, as the view needs them.

/** @import { Link } from "../../view/scripts/types.js" */
/** @typedef {import("../../view/scripts/navigator.js").Host<any>} Host */

/** @type {(question: string, asked: Link) => Promise<Response>} */
async function askServer(question, asked) {
  const reply = await fetch(`${question}?${new URLSearchParams(asked)}`, { method: "POST" }).catch(() => null);
  if (reply?.ok) return reply;
  const said = await reply?.json().catch(() => null);
  throw new Error(said?.fault ?? "The server does not answer. Reload the page.");
}

/** @type {(question: string, asked: Link) => Promise<any>} */
const askForData = async (question, asked) => (await askServer(question, asked)).json();

/** `where` may be repeated, and a link holds one text for each key. @param {string} query */
export function linkOf(query) {
  const given = new URLSearchParams(query);
  const link = Object.fromEntries(given);
  if (link.where) link.where = given.getAll("where").filter(Boolean).join("\n");
  return link;
}

/**
 * Add what the address leaves out. A new entry in the history would make Back seem to do nothing.
 * @param {Link} link
 */
export function completeAddress(link) {
  const given = Object.entries(linkOf(location.search));
  if (given.length < Object.keys(link).length && given.every(([key, value]) => link[key] === value)) {
    history.replaceState(history.state, "", `?${new URLSearchParams(link)}`);
  }
}

/** @type {NonNullable<Host["find"]>} */
export const findOnServer = ({ model, user }, side, query) => askForData("search", { model, user, side, query });

/** @type {NonNullable<Host["examples"]>} */
export const examplesOnServer = ({ model }) => askForData("examples", { model });

/** @type {NonNullable<Host["examples"]>} */
export const disagreementsOnServer = (link) => askForData("disagreements", link);

/** @type {(question: string, more?: Link) => Host["load"]} */
export const scenesFromServer =
  (question, more = {}) =>
  async (link, whole) => {
    const reply = await askForData(question, { ...link, ...more, ...(whole && { whole: "" }) });
    return { scene: { ...reply.scene, colours: reply.colours }, link: reply.link };
  };

/** @type {NonNullable<Host["save"]>} */
export async function saveFromServer(link, name) {
  const reply = await askServer("file", { ...link, name });
  const download = reply.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1] ?? name;
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
