// All that a reader can choose. The rest of what the page shows follows from it.

/**
 * @typedef {[first: number, end: number]} Range Of slots.
 * @typedef {"down" | "up"} Direction From callers to callees, or inverted.
 *
 * @typedef {object} Filter
 * @property {"focus" | "ignore" | "hide" | "collapse"} action
 * @property {"function" | "file"} scope
 * @property {number} id Of the function or the file.
 *
 * @typedef {object} Choices
 * @property {number} series
 * @property {Range | null} range
 * @property {string | null} threads A key of threads.js, or null for all.
 * @property {"all" | import("page/data.js").State} state
 * @property {boolean} inlined Whether inlined functions stand apart from their callers.
 * @property {Filter[]} filters In the order in which they apply.
 * @property {boolean} comparesCounts In a comparison, whether counts compare rather than shares.
 * @property {boolean} showsBefore In a comparison, whether the baseline gives widths and lines.
 * @property {Direction | "time"} graph
 * @property {number | null} root A function, all of whose calls are merged at the graph's top.
 * @property {number[]} down The zoom from the top down: the functions under the root.
 * @property {number[]} up The inverted zoom.
 * @property {string} search
 * @property {number | null} selected A function. Null is the first of the table.
 * @property {string} sort A column of the table.
 * @property {boolean} isReversed
 * @property {boolean} showsSource Or else callers and callees.
 * @property {boolean} showsInstructions
 * @property {string} laneSearch
 * @property {string[]} toggledLanes The groups that were opened or closed.
 * @property {boolean} flamesOnly
 * @property {number | null} timelineSize This and the next two are percentages of the window.
 * @property {number | null} lowerSize
 * @property {number | null} tableSize
 * @property {"light" | "dark"} theme
 *
 * @typedef {(keyof Choices)[]} Keys
 */

/** The choices that change the sums. @type {Keys} */
export const SAMPLES = ["series", "range", "threads", "state", "inlined", "filters"];

/** Those that change the figures that are shown. @type {Keys} */
export const FIGURES = [...SAMPLES, "comparesCounts"];

/** Those that change the table's rows. @type {Keys} */
export const ROWS = [...FIGURES, "search", "sort", "isReversed"];

/** Those that can change which function is selected. @type {Keys} */
export const SELECTED = [...ROWS, "selected"];

/** Those that change the graph's boxes. @type {Keys} */
export const BOXES = [...FIGURES, "showsBefore", "graph", "root", "down", "up"];

/**
 * @param {number} series
 * @returns {Omit<Choices, "theme">}
 */
export function firstChoices(series) {
  return {
    series,
    range: null,
    threads: null,
    state: "all",
    inlined: true,
    filters: [],
    comparesCounts: true,
    showsBefore: false,
    graph: "down",
    root: null,
    down: [],
    up: [],
    search: "",
    selected: null,
    sort: "self",
    isReversed: false,
    showsSource: false,
    showsInstructions: true,
    laneSearch: "",
    toggledLanes: [],
    flamesOnly: false,
    timelineSize: null,
    lowerSize: null,
    tableSize: null,
  };
}

/**
 * @param {unknown} one
 * @param {unknown} other
 */
export function areEqual(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}
