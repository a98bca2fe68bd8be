// The shapes that scene.py sends. A side is 0 for the user and 1 for the item; a cell is [row, column].

/**
 * @typedef {[number, number]} Cell  Either may be -1, for no review.
 *
 * @typedef {"accent" | "up" | "down" | "neutral" | "ink" | "user" | "item"} Colour
 * @typedef {{sides: string[], parts: string[], models: string[]} & Record<Colour, string>} Colours
 *
 * @typedef {object} Text
 * @property {string[]} pieces  A gap, a word, a gap, and so on.
 * @property {string} unread
 * @property {number[][]} tokens  For each word: its rows in the side's keys, or its one id.
 * @property {Record<number, number>} weights  By id.
 *
 * @typedef {object} Review
 * @property {string} name  Of the other party: the item that the user reviewed, or the author of the item's review.
 * @property {string} gist  Its first sentence, where the name is only a code.
 * @property {string} stars
 * @property {string | null} date
 * @property {boolean} edited
 * @property {boolean} closed  No free pointer takes it.
 * @property {Text | null} text  At first, only the picked reviews have theirs.
 *
 * @typedef {{side: number, place: number, via: string, value: number}} Source  Of a part of the score; -1 is any.
 * @typedef {{name: string, meaning: string, value: string, sources: Source[], rest: boolean}} LedgerRow
 *
 * @typedef {object} Ledger  The sum in the picture.
 * @property {string | null} start  The average, in a score that has one.
 * @property {LedgerRow[]} rows
 * @property {number[]} levels  Before each row, and after the last.
 * @property {number[]} axis
 * @property {Source[]} picked  All that comes from picked reviews, however small.
 *
 * @typedef {object} Step  Of a waterfall.
 * @property {string} label
 * @property {string} value
 * @property {number} start
 * @property {number} end
 * @property {Colour} paint
 * @property {Colour} side  Its label's colour.
 * @property {Waterfall | null} parts
 *
 * @typedef {object} LessonStep
 * @property {string} name
 * @property {string} sentence
 * @property {string} formula
 * @property {string} picture  Its kind.
 * @property {[string, number[]][]} rows  For "vectors" and "bars".
 * @property {number[][]} sides  For "vectors": what each side's picked review has become.
 *
 * @typedef {{steps: Step[], low: number, high: number, unit: string}} Waterfall
 * @typedef {{temperature: number, score: string, picks: number[][], cells: Cell[]}} Run
 * @typedef {{cells: number[][], shades: number[], logits: number[][], terms: Record<string, number[]>[], maxima: boolean}} Head
 * @typedef {{scale: number, width: number, values: string}} Keys  Rows of 16-bit numbers, in base 64.
 * @typedef {{label: string, values: Record<string, number[]> | null}} Shading  By "side-review"; null until asked for.
 *
 * @typedef {object} About
 * @property {string} name
 * @property {string} title
 * @property {string} noun
 * @property {string} unit
 * @property {string} cell
 * @property {string} question
 * @property {string} introduction
 * @property {string} map_key
 * @property {Record<string, string>} plain_terms
 * @property {Record<string, string>} glossary
 * @property {Record<string, string>} shadings
 *
 * @typedef {object} Answer
 * @property {string} sentence
 * @property {string[]} asides
 * @property {string[]} notes
 * @property {(string | null)[]} quotes
 * @property {Cell} cell  Of the reviews that the sentence names.
 * @property {number} pointer  The one to open on.
 *
 * @typedef {object} Context  What only the whole model can say.
 * @property {string} standing  How typical this pair is, or how this run differs from the model's own.
 * @property {string} verdict
 * @property {string} advice  The verdict in a few words.
 * @property {boolean} generated
 * @property {string} truth  Of a generated pair.
 * @property {string} holds  What its files reveal.
 * @property {number} usual  The temperature at which the model predicts.
 * @property {number[]} temperatures  Those of the slider.
 *
 * @typedef {object} Loadable
 * @property {boolean} whole  It has its costly parts.
 * @property {number} score  By which a model that was updated meanwhile is noticed.
 *
 * @typedef {object} PairParts
 * @property {string} caption
 * @property {string[]} names
 * @property {About} about
 * @property {Colours} colours
 * @property {Context} context
 * @property {Review[][]} reviews
 * @property {number[]} counts  Of each side's reviews, read or not.
 * @property {boolean[]} forced
 * @property {number[]} scale
 * @property {number} noticeable
 * @property {{kind: string, keys: Keys[][], whole: Record<number, [string, number]>}} words
 *
 * @typedef {Loadable & PairParts} Pair  What every picture of a pair has.
 * @typedef {Pair & SceneParts} Scene
 * @typedef {Pair & TemperatureParts} TemperatureScene
 *
 * @typedef {object} TemperatureParts  A stop is one of its temperatures.
 * @property {string} sentence
 * @property {number} draw
 * @property {number} draws  That the dots and the chances count.
 * @property {Run[]} runs  By stop.
 * @property {number[]} scores  By stop.
 * @property {number[]} places  Of the stops, along the axis.
 * @property {number[]} edges  Of their columns.
 * @property {number[]} ticks
 * @property {number[]} marked  The temperatures that the link names.
 * @property {number} usual
 * @property {number[]} axis  Of the scores.
 * @property {number[][]} dots  Each is a stop, a score, and the share of the draws that have about that score.
 * @property {number[][]} orders  For each side that is pointed at, its reviews from the best down.
 * @property {number[][][]} chances  [side][review][stop]
 *
 * @typedef {object} SceneParts
 * @property {Answer} answer
 * @property {Head[]} heads  One for all the pointers, or one each.
 * @property {number[][][]} gumbel  [side][pointer][review], for the sides that are pointed at.
 * @property {boolean} replacement
 * @property {Run} run
 * @property {Ledger} ledger
 * @property {Record<string, Shading>} shadings
 * @property {number[][][] | null} effects  [pointer][row][column]: the score with the pointer there.
 * @property {Waterfall | null} waterfall
 * @property {LessonStep[][] | null} steps  By pointer.
 * @property {string} [written]  The pair's own review, which the model never reads.
 *
 * @typedef {object} State
 * @property {number} pointer
 * @property {boolean} effect
 * @property {boolean} byLogit
 * @property {string[]} shade  One shading, or two side by side.
 *
 * @typedef {{width: number, height: number}} Size
 * @typedef {Record<string, string>} Link  The view, by the keys of the app's address.
 * @typedef {Record<string, string | null>} Changes  To a link; null removes a key.
 * @typedef {(changes: Changes) => void} Go
 * @typedef {{lesson: string, names: string[], link: Link}} Example
 */

export {};
