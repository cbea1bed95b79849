// What can be done with a function, from a key, a button or the menu.
import { areEqual } from "page/choices.js";
import { directionOf } from "page/zoom.js";
/** @import { Direction, Filter } from "page/choices.js" */
/** @import { View } from "page/view.js" */

/** Each filter's key, and its name and meaning. With Shift, the key is for the function's file. */
export const FILTERS = /** @type {const} */ ({
  focus: {
    key: "o",
    name: "Focus on",
    function: "Only stacks that have it",
    file: "Only stacks that enter it",
  },
  ignore: {
    key: "x",
    name: "Ignore",
    function: "Only stacks that lack it",
    file: "Only stacks that stay out",
  },
  hide: {
    key: "h",
    name: "Hide",
    function: "Charge it to its callers",
    file: "Charge it to its callers",
  },
  collapse: {
    key: "l",
    name: "Collapse",
    function: "Charge it with its calls",
    file: "Keep only its entry points",
  },
});

export const ACTIONS = /** @type {Filter["action"][]} */ (Object.keys(FILTERS));

/**
 * @param {View} view
 * @param {number | null} id
 * @param {Direction} graph
 */
export function openAsRoot(view, id, graph = directionOf(view.choices)) {
  if (id === null) return;
  // In a comparison, it may be in one recording alone.
  const showsBefore = view.shown.has(id) ? view.choices.showsBefore : view.shown === view.after;
  view.choose({ root: id, selected: id, graph, down: [], up: [], showsBefore });
}

/**
 * @param {View} view
 * @param {number | null} functionId
 * @param {Filter["action"]} action
 * @param {Filter["scope"]} scope
 */
export function addFilter(view, functionId, action, scope) {
  if (functionId === null) return;
  const id = scope === "file" ? view.profile.functions[functionId].file : functionId;
  const [{ filters }, filter] = [view.choices, { action, scope, id }];
  if (!filters.some((each) => areEqual(each, filter)))
    view.choose({ filters: [...filters, filter] });
}
