// The boxes of a flame graph. Children are made on demand, so the work follows what is visible.
import { NO_FUNCTION } from "page/call_tree.js";
import { memoFor } from "page/memo.js";
/** @import { CallTree } from "page/call_tree.js" */
/** @import { Direction } from "page/choices.js" */
/** @import { Costs } from "page/costs.js" */

/**
 * @typedef {object} Box
 * @property {number} function
 * @property {(costs: Costs) => number} cost
 * @property {() => Box[]} children
 * @property {(marks: Uint8Array) => void} mark Sets the nodes at which its stacks end.
 */

/**
 * A function over its callees.
 * @param {CallTree} tree
 * @param {number[]} nodes Its calls, which are merged.
 * @returns {Box}
 */
function calleesBox(tree, nodes, id = NO_FUNCTION) {
  const children = () => {
    /** @type {Map<number, number[]>} */
    const groups = new Map();
    for (const child of nodes.flatMap((node) => tree.children(node))) {
      if (!groups.get(tree.function[child])?.push(child)) groups.set(tree.function[child], [child]);
    }
    return [...groups].map(([callee, group]) => calleesBox(tree, group, callee));
  };
  return {
    function: id,
    cost: (costs) => nodes.reduce((sum, node) => sum + costs.nodeTotal[node], 0),
    children,
    mark: (marks) => nodes.forEach((node) => marks.fill(1, node, tree.end[node])),
  };
}

/**
 * A function over its callers.
 * @param {CallTree} tree
 * @param {"nodeSelf" | "nodeTotal"} part Whether an origin stands for what it calls as well.
 * @param {number[]} origins Where the stacks that pass through the box are read from.
 * @param {number[]} next For each of them, the node that comes after the box.
 * @returns {Box}
 */
function callersBox(tree, part, origins, next, id = NO_FUNCTION) {
  /** @type {Box[] | undefined} */
  let children;
  const split = () => {
    /** @type {Map<number, [number[], number[]]>} */
    const groups = new Map();
    next.forEach((node, index) => {
      if (node === 0) return;
      const group = groups.get(tree.function[node]) ?? [[], []];
      groups.set(tree.function[node], group);
      group[0].push(origins[index]);
      group[1].push(tree.parent[node]);
    });
    return [...groups].map(([caller, group]) => callersBox(tree, part, ...group, caller));
  };
  return {
    function: id,
    cost: ({ [part]: costs }) => origins.reduce((sum, node) => sum + costs[node], 0),
    children: () => (children ??= split()),
    mark: (marks) =>
      origins.forEach((node) =>
        marks.fill(1, node, part === "nodeSelf" ? node + 1 : tree.end[node]),
      ),
  };
}

/**
 * @param {CallTree} tree
 * @param {Direction} direction
 * @param {number | null} root A function, or null for all samples.
 * @param {Costs[]} all A stack that has no cost in any of them may be left out.
 */
export function rootBox(tree, direction, root, all) {
  if (root !== null) {
    const calls = tree.outermost(root);
    const callers = calls.map((node) => tree.parent[node]);
    return direction === "down"
      ? calleesBox(tree, calls, root)
      : callersBox(tree, "nodeTotal", calls, callers, root);
  }
  if (direction === "down") return calleesBox(tree, [0]);
  const leaves = [...tree.parent.keys()].filter((node) =>
    all.some((costs) => costs.nodeSelf[node] > 0),
  );
  return callersBox(tree, "nodeSelf", leaves, leaves);
}

/**
 * The same boxes, with the costs of some stacks alone.
 * @param {Box} root
 * @param {Uint8Array} isKept By the node at which a stack ends.
 */
export function narrowed(root, isKept) {
  const narrow = memoFor((/** @type {Costs} */ costs) => costs.within(isKept));
  /** @type {(box: Box) => Box} */
  const wrap = (box) => ({
    ...box,
    cost: (costs) => box.cost(narrow(costs)),
    children: () => box.children().map(wrap),
  });
  return wrap(root);
}

/**
 * The root and the boxes of a path, as far as they have a cost.
 * @param {Box} root
 * @param {number[]} path Functions.
 * @param {Costs[]} all
 */
export function follow(root, path, all) {
  const boxes = [root];
  for (const id of path) {
    const box = boxes[boxes.length - 1].children().find((child) => child.function === id);
    if (!box || !all.some((costs) => box.cost(costs) > 0)) break;
    boxes.push(box);
  }
  return boxes;
}
