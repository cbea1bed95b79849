// Focus, ignore, hide and collapse, as the stack filters of the command line do them.
/** @import { CallTree } from "page/call_tree.js" */
/** @import { Choices, Filter } from "page/choices.js" */
/** @import { Profile } from "page/data.js" */

/**
 * @typedef {object} Stacks What is left of the recorded ones.
 * @property {CallTree} tree
 * @property {Uint8Array | null} isDropped By recorded node: whether its own samples are left out.
 * @property {number} functionCount
 */

/**
 * By node: whether it or a caller passes the test.
 * @param {CallTree} tree
 * @param {(node: number) => boolean} test
 */
function atOrUnder(tree, test) {
  const marks = new Uint8Array(tree.size);
  for (let node = 1; node < tree.size; ++node)
    marks[node] = marks[tree.parent[node]] || Number(test(node));
  return marks;
}

/**
 * @param {Profile} profile
 * @param {Filter} filter
 * @param {Uint8Array} isLeftOut By node: whether its frame is charged to its caller.
 * @param {Uint8Array} isDropped
 */
function applyFilter({ tree, functions }, { action, scope, id }, isLeftOut, isDropped) {
  const isMeant = functions.map(({ file }, each) => (scope === "file" ? file : each) === id);
  /** @param {number} node */
  const matches = (node) => !isLeftOut[node] && isMeant[tree.function[node]];
  if (action === "focus" || action === "ignore") {
    const dropped = Number(action === "ignore");
    atOrUnder(tree, matches).forEach((mark, node) => (isDropped[node] |= Number(mark === dropped)));
  } else if (action === "hide") {
    for (let node = 1; node < tree.size; ++node) isLeftOut[node] |= Number(matches(node));
  } else if (scope === "function") {
    const marks = atOrUnder(tree, matches);
    for (let node = 1; node < tree.size; ++node) isLeftOut[node] |= marks[tree.parent[node]];
  } else {
    // What a library calls stays, or collapsing libc would swallow main.
    const isInside = new Uint8Array(tree.size);
    for (let node = 1; node < tree.size; ++node) {
      const callerIsInside = isInside[tree.parent[node]];
      isInside[node] = isLeftOut[node] ? callerIsInside : Number(matches(node));
      isLeftOut[node] |= isInside[node] & callerIsInside;
    }
  }
}

/**
 * @param {Profile} profile
 * @param {Pick<Choices, "inlined" | "filters">} choices
 * @returns {Stacks}
 */
export function filterStacks(profile, { inlined, filters }) {
  const { tree, isInlined, functions } = profile;
  const isLeftOut = inlined ? new Uint8Array(tree.size) : isInlined.slice();
  const isDropped = new Uint8Array(tree.size);
  for (const filter of filters) applyFilter(profile, filter, isLeftOut, isDropped);
  return {
    tree: isLeftOut.includes(1) || tree.hasTwins() ? tree.merged(isLeftOut) : tree,
    isDropped: isDropped.includes(1) ? isDropped : null,
    functionCount: functions.length,
  };
}
