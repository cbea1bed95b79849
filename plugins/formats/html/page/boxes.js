// The boxes of a flame graph. Children are made on demand, so the work follows what is visible.
import { NO_FUNCTION } from "page/call_tree.js";
/** @import { CallTree } from "page/call_tree.js" */
/** @import { Costs } from "page/costs.js" */

/**
 * @typedef {object} Box
 * @property {number} function
 * @property {(costs: Costs) => number} cost
 * @property {() => Box[]} children
 *
 * @typedef {object} Placed
 * @property {Box} box
 * @property {Placed | null} parent
 * @property {number} depth
 * @property {number} x In pixels.
 * @property {number} width
 * @property {{x: number, width: number}} [narrow] The children that are too narrow to draw.
 */

const NARROWEST = 0.5;

/**
 * A function under its callers.
 * @param {CallTree} tree
 * @returns {Box}
 */
export function callBox(tree, node = 0) {
  return {
    function: tree.function[node],
    cost: (costs) => costs.nodeTotal[node],
    children: () => tree.children(node).map((child) => callBox(tree, child)),
  };
}

/**
 * A function under its callees.
 * @param {CallTree} tree
 * @param {number[]} leaves The stacks that pass through the box.
 * @param {number[]} next For each of them, the node that comes after the box.
 * @returns {Box}
 */
function invertedBox(tree, leaves, next, id = NO_FUNCTION) {
  /** @type {Box[] | undefined} */
  let children;
  const split = () => {
    /** @type {Map<number, [number[], number[]]>} */
    const groups = new Map();
    next.forEach((node, index) => {
      if (node === 0) return;
      const group = groups.get(tree.function[node]) ?? [[], []];
      groups.set(tree.function[node], group);
      group[0].push(leaves[index]);
      group[1].push(tree.parent[node]);
    });
    return [...groups].map(([caller, group]) => invertedBox(tree, ...group, caller));
  };
  return {
    function: id,
    cost: (costs) => leaves.reduce((sum, leaf) => sum + costs.nodeSelf[leaf], 0),
    children: () => (children ??= split()),
  };
}

/**
 * @param {CallTree} tree
 * @param {Costs[]} all A stack that has no cost in any of them is left out.
 */
export function invertedRoot(tree, all) {
  const leaves = [...tree.parent.keys()].filter((node) =>
    all.some((costs) => costs.nodeSelf[node] > 0),
  );
  return invertedBox(tree, leaves, leaves);
}

/**
 * Gives the boxes of each row, from left to right. Those on the path take the whole width.
 * @param {Box} root
 * @param {number[]} path Functions. It is followed as far as it has a cost.
 * @param {Costs} costs
 * @param {number} width
 */
export function layOut(root, path, costs, width) {
  /** @type {Placed} */
  let focus = { box: root, parent: null, depth: 0, x: 0, width };
  const rows = [[focus]];
  for (const id of path) {
    const box = focus.box.children().find((child) => child.function === id);
    if (!box || box.cost(costs) === 0) break;
    focus = { box, parent: focus, depth: rows.length, x: 0, width };
    rows.push([focus]);
  }
  const scale = width / focus.box.cost(costs);
  /** @param {Placed} parent */
  const placeChildren = (parent) => {
    const children = parent.box
      .children()
      .map((box) => ({
        box,
        parent,
        depth: parent.depth + 1,
        x: 0,
        width: box.cost(costs) * scale,
      }))
      .sort((left, right) => right.width - left.width);
    let x = parent.x;
    for (const child of children) {
      child.x = x;
      x += child.width;
    }
    const first = children.find((child) => child.width < NARROWEST);
    if (first) parent.narrow = { x: first.x, width: x - first.x };
    return children.filter((child) => child.width >= NARROWEST);
  };
  for (let row = placeChildren(focus); row.length > 0; row = row.flatMap(placeChildren))
    rows.push(row);
  return { rows, focus };
}

/**
 * The functions from the root down to a box.
 * @param {Placed} placed
 */
export function pathTo(placed) {
  const path = [];
  for (let each = placed; each.parent; each = each.parent) path.push(each.box.function);
  return path.reverse();
}
