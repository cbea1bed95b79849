// Where the boxes of a flame graph lie.
import { follow } from "page/boxes.js";
import { WAITS } from "page/names.js";
import { directionOf } from "page/zoom.js";
/** @import { Box } from "page/boxes.js" */
/** @import { Range } from "page/choices.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {[x: number, width: number]} Span In pixels.
 *
 * @typedef {object} Placed
 * @property {Pick<Box, "function" | "cost">} box
 * @property {Placed | null} parent
 * @property {number} depth
 * @property {number} x In pixels.
 * @property {number} width
 * @property {Span[]} narrow The children that are too narrow to draw.
 * @property {Record<(typeof WAITS)[number], Span[]>} waits The parts of it that stand for them.
 * @property {Range} [range] In time order, the slots that it covers.
 *
 * @typedef {object} Layout
 * @property {Placed[][]} rows Each from left to right.
 * @property {Placed} focus The last of those that take the whole width.
 *
 * @typedef {Placed & {box: Box}} Parent
 */

export const NARROWEST = 0.5;

/**
 * Callers or callees side by side, the widest first.
 * @param {View} view
 * @param {number} fullWidth
 * @returns {Layout}
 */
export function layOut({ graph, choices, shown }, fullWidth) {
  const { weight } = shown;
  /** @type {(box: Box, parent: Placed | null, x: number, width: number) => Parent} */
  const place = (box, parent, x, width) => {
    /** @type {Placed["waits"]} */
    const waits = { runnable: [], blocked: [] };
    let right = x + width;
    for (const state of shown.series.hasWaits ? [...WAITS].reverse() : []) {
      const part = (width * box.cost(shown.inState(state))) / box.cost(weight);
      if (part > 0) waits[state].push([(right -= part), part]);
    }
    return { box, parent, depth: parent ? parent.depth + 1 : 0, x, width, narrow: [], waits };
  };
  let focus = place(graph, null, 0, fullWidth);
  const rows = [[focus]];
  for (const box of follow(graph, choices[directionOf(choices)], [weight]).slice(1))
    rows.push([(focus = place(box, focus, 0, fullWidth))]);

  const scale = fullWidth / (focus.box.cost(weight) || Infinity);
  /** @param {Parent} parent */
  const placeChildren = (parent) => {
    const children = parent.box
      .children()
      .map((box) => ({ box, width: box.cost(weight) * scale }))
      .sort((left, right) => right.width - left.width);
    const placed = [];
    let [x, rest] = [parent.x, 0];
    for (const { box, width } of children) {
      if (width < NARROWEST) {
        rest += width;
      } else {
        placed.push(place(box, parent, x, width));
        x += width;
      }
    }
    if (rest > 0) parent.narrow.push([x, rest]);
    return placed;
  };
  for (let row = placeChildren(focus); row.length > 0; row = row.flatMap(placeChildren))
    rows.push(row);
  return { rows, focus };
}

/**
 * The functions under the root, down to a box.
 * @template {{box: {function: number}, parent: Step | null}} Step
 * @param {Step} step
 */
export function pathTo(step) {
  const path = [];
  for (let each = step; each.parent; each = each.parent) path.push(each.box.function);
  return path.reverse();
}
