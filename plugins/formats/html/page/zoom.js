// A zoom chooses stacks. It outlasts inverting the graph, and frames that come and go.
import { follow, narrowed, rootBox } from "page/boxes.js";
import { NO_FUNCTION } from "page/call_tree.js";
import { Sums } from "page/costs.js";
/** @import { CallTree } from "page/call_tree.js" */
/** @import { Choices, Direction } from "page/choices.js" */
/** @import { Costs } from "page/costs.js" */
/** @import { Stacks } from "page/stack_filters.js" */
/** @import { View } from "page/view.js" */

/** @param {Choices} choices */
export function directionOf({ graph }) {
  return graph === "up" ? "up" : "down";
}

/** The zoom that was made while the graph ran the other way. @param {Choices} choices */
export function otherZoom({ graph, down, up }) {
  return graph === "up" ? down : up;
}

/**
 * By node: whether the zoom of one direction has the stack that ends there.
 * @param {CallTree} tree
 * @param {Choices} choices
 * @param {Direction} direction
 * @param {Costs[]} all
 */
function stacksIn(tree, choices, direction, all) {
  const marks = new Uint8Array(tree.size);
  follow(rootBox(tree, direction, choices.root, all), choices[direction], all)
    .at(-1)
    ?.mark(marks);
  return marks;
}

/** @param {View} view */
export function graphOf({ stacks: { tree }, choices, after, before }) {
  const all = before ? [after.weight, before.weight] : [after.weight];
  const direction = directionOf(choices);
  const root = rootBox(tree, direction, choices.root, all);
  if (otherZoom(choices).length === 0) return root;
  return narrowed(root, stacksIn(tree, choices, direction === "up" ? "down" : "up", all));
}

/**
 * A stack's nodes in the order of a graph's rows, after its top.
 * @param {CallTree} tree
 * @param {number} leaf
 * @param {number | null} root
 * @param {Direction} direction
 */
function rowsOf(tree, leaf, root, direction) {
  const nodes = tree.stack(leaf);
  if (root === null) return direction === "down" ? nodes : nodes.reverse();
  const top = nodes.findIndex((node) => tree.function[node] === root);
  if (top < 0) return [];
  return direction === "down" ? nodes.slice(top + 1) : nodes.slice(0, top).reverse();
}

/**
 * The recorded node of the heaviest stack that was in the zoom and is still there, or 0.
 * @param {View} view
 * @param {Stacks} old
 */
function heaviestStack({ profile, stacks, shown, choices }, old) {
  const all = [new Sums(old, shown.series, choices).weight];
  const [down, up] = [
    stacksIn(old.tree, choices, "down", all),
    stacksIn(old.tree, choices, "up", all),
  ];
  const { nodeSelf } = new Sums({ ...stacks, tree: profile.tree }, shown.series, choices).weight;
  let heaviest = 0;
  old.tree.nodeOf.forEach((node, recorded) => {
    if (down[node] && up[node] && nodeSelf[recorded] > nodeSelf[heaviest]) heaviest = recorded;
  });
  return heaviest;
}

/**
 * Says the zoom anew for a view whose frames have changed. A frame that is gone gives way to the
 * one that is now charged with it.
 * @param {View} view
 * @param {Stacks} old
 * @returns {Partial<Choices>}
 */
export function carryZoom(view, old) {
  const { choices, profile } = view;
  if (choices.root === null && choices.down.length + choices.up.length === 0) return {};
  const { tree } = view.stacks;
  const leaf = heaviestStack(view, old);
  const recorded = profile.tree.stack(leaf);
  /** @param {(oldNode: number) => boolean} isWanted */
  const heirOf = (isWanted) =>
    tree.nodeOf[recorded.find((node) => isWanted(old.tree.nodeOf[node])) ?? 0];

  let { root } = choices;
  if (root !== null && !view.hasSamples(root)) {
    const heir = tree.function[heirOf((node) => old.tree.function[node] === choices.root)];
    root = heir === NO_FUNCTION ? null : heir;
  }
  /** @param {Direction} direction */
  const carry = (direction) => {
    const oldRows = rowsOf(old.tree, old.tree.nodeOf[leaf], choices.root, direction);
    const last = oldRows[choices[direction].length - 1];
    const rows = rowsOf(tree, tree.nodeOf[leaf], root, direction);
    const length = rows.indexOf(heirOf((node) => node === last)) + 1;
    return rows.slice(0, length).map((node) => tree.function[node]);
  };
  return { root, down: carry("down"), up: carry("up") };
}
