// The shapes that scene.py sends. A side is 0 for the user and 1 for the item; a cell is [row, column].

/**
 * @typedef {[number, number]} Cell  Either may be -1, for no review.
 *
 * @typedef {"accent" | "up" | "down" | "neutral" | "ink" | "user" | "item"} Colour
 *
 * @typedef {object} Review
 * @property {string} label  On the map's edge.
 * @property {string} title
 * @property {string} detail
 * @property {string} adds  To the score, at the answer's own temperature.
 * @property {boolean} closed  No free pointer takes it.
 * @property {string[]} pieces  Its text: a gap, a word, a gap, and so on.
 * @property {string} unread
 * @property {number[][]} tokens  For each word: its rows in the side's keys, or its one id.
 * @property {Record<number, number>} weights  By id.
 *
 * @typedef {object} Step  Of a waterfall.
 * @property {string} label
 * @property {string} value
 * @property {number} start
 * @property {number} end
 * @property {Colour} paint
 * @property {Colour} side  Its label's colour.
 * @property {Cell} cell
 * @property {Waterfall | null} parts
 *
 * @typedef {{steps: Step[], low: number, high: number, unit: string}} Waterfall
 * @typedef {{temperature: number, score: string, change: string, picks: number[][], cells: Cell[]}} Stop
 * @typedef {{cells: number[][], shades: number[], logits: number[][], terms: Record<string, number[]>[], maxima: boolean}} Head
 * @typedef {{scale: number, width: number, values: string}} Keys  Rows of 16-bit numbers, in base 64.
 * @typedef {{label: string, values: Record<string, number[]> | null}} Shading  By "side-review"; null until asked for.
 *
 * @typedef {object} Answer
 * @property {[string, string][]} numbers
 * @property {{label: string, move: number, value: string}[]} outline
 * @property {string} reason
 * @property {string[]} notes
 * @property {(string | null)[]} quotes
 * @property {Cell} cell  Of the reviews that the reason names.
 *
 * @typedef {object} Scene
 * @property {string} subject  The same for the same model, pair and output.
 * @property {string} caption
 * @property {Record<string, string>} about
 * @property {{sides: string[], parts: string[]} & Record<Colour, string>} colours
 * @property {Answer} answer
 * @property {Review[][]} reviews
 * @property {string[]} shown
 * @property {Head[]} heads  One for all the pointers, or one each.
 * @property {number[][][]} gumbel  [side][pointer][review], for the sides that are pointed at.
 * @property {boolean} replacement
 * @property {boolean[]} forced
 * @property {Stop[]} stops
 * @property {number} own  The stop that the answer is for.
 * @property {number} score
 * @property {number} noticeable
 * @property {number[][][]} effects  [pointer][row][column]: the score with the pointer there.
 * @property {{kind: string, keys: Keys[][], whole: Record<number, [string, number]>}} words
 * @property {Record<string, Shading>} shadings
 * @property {Waterfall} waterfall
 * @property {[string, string][]} glossary
 *
 * @typedef {object} State
 * @property {number} pointer
 * @property {number} stop
 * @property {boolean} effect
 * @property {boolean} byLogit
 * @property {string[]} shade  One shading, or two side by side.
 *
 * @typedef {(name: string, value: unknown) => void} Send  Tells the app, if there is one.
 */

export {};
