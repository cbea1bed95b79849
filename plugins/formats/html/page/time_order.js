// One thread's stacks from left to right as they came. A box lasts while its frame stays.
import { NO_FUNCTION } from "page/call_tree.js";
import { NARROWEST } from "page/flame_layout.js";
import { tracksOf } from "page/threads.js";
/** @import { CallTree } from "page/call_tree.js" */
/** @import { State } from "page/data.js" */
/** @import { Layout, Placed, Span } from "page/flame_layout.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} Moment The samples of one stack in one slot.
 * @property {number} slot
 * @property {number} node
 * @property {number} weight
 * @property {number} samples
 * @property {State} state
 * @property {number} from In slots.
 * @property {number} to
 */

/**
 * The moments of each slot that has any.
 * @param {View} view
 */
function slotsOf({ series, choices, stacks: { tree, isDropped } }) {
  const [first, last] = choices.range ?? [0, Infinity];
  const { cells } = series;
  /** @type {Moment[][]} */
  const bySlot = [];
  for (const { begin, end, state } of tracksOf(series, choices)) {
    for (let cell = begin; cell < end; ++cell) {
      const [slot, weight, samples] = [cells.slot[cell], cells.weight[cell], cells.samples[cell]];
      if (slot < first || slot >= last || weight === 0 || isDropped?.[cells.node[cell]]) continue;
      const node = tree.nodeOf[cells.node[cell]];
      (bySlot[slot] ??= []).push({ slot, node, weight, samples, state, from: 0, to: 0 });
    }
  }
  return bySlot.filter(Boolean);
}

/**
 * The order within a slot is not known. What shares most with the stack before comes first, so
 * that no call is cut in two.
 * @param {CallTree} tree
 * @param {Moment[]} moments
 * @param {number} previous A node.
 */
function sortAfter(tree, moments, previous) {
  const stack = tree.stack(previous);
  const shared = new Map(
    moments.map(({ node }) => [
      node,
      stack.filter((each) => each <= node && node < tree.end[each]).length +
        Number(node === previous),
    ]),
  );
  moments.sort(
    (left, right) =>
      Number(shared.get(right.node)) - Number(shared.get(left.node)) || left.node - right.node,
  );
}

/**
 * Gives each moment its stretch of time. Slots may be narrower than a sample, which then reaches
 * on to the next one, unless the thread paused.
 * @param {View} view
 * @param {number} end Of the time that is shown.
 */
function sequenceOf(view, end) {
  const { series, recording, stacks } = view;
  const slots = slotsOf(view);
  const starts = [...slots.map(([{ slot }]) => slot), Infinity];
  const closest = slots.reduce(
    (least, _, index) => Math.min(least, starts[index + 1] - starts[index]),
    end,
  );
  let previous = 0;
  slots.forEach((moments, index) => {
    const [start, next] = [starts[index], starts[index + 1]];
    const weight = moments.reduce((sum, each) => sum + each.weight, 0);
    const length = Math.max(1, series.isTime ? weight / (1000 * recording.slotWidth) : closest);
    const stop = next - start < 1.5 * length + 0.5 ? next : Math.min(end, start + length);
    sortAfter(stacks.tree, moments, previous);
    let passed = 0;
    for (const moment of moments) {
      moment.from = start + ((stop - start) * passed) / weight;
      moment.to = start + (stop - start) * ((passed += moment.weight) / weight);
      previous = moment.node;
    }
  });
  return slots.flat();
}

/**
 * Cuts moments into the runs that have one callee of a node, with no pause.
 * @param {CallTree} tree
 * @param {number} caller
 * @param {Moment[]} moments
 */
function runsUnder(tree, caller, moments) {
  /** @type {{node: number, moments: Moment[]}[]} */
  const runs = [];
  let [node, reached] = [0, -1];
  for (const moment of moments) {
    if (moment.node === caller) continue;
    if (moment.from > reached + 1e-6 || moment.node < node || moment.node >= tree.end[node]) {
      for (node = moment.node; tree.parent[node] !== caller;) node = tree.parent[node];
      runs.push({ node, moments: [] });
    }
    runs[runs.length - 1].moments.push(moment);
    reached = moment.to;
  }
  return runs;
}

/**
 * @param {Span[]} spans
 * @param {Span} span Joins the last if they touch.
 */
function extend(spans, [x, width]) {
  const last = spans.at(-1);
  if (last && last[0] + last[1] > x - 0.01) last[1] = x + width - last[0];
  else spans.push([x, width]);
}

/**
 * @param {View} view
 * @param {number} id
 * @param {Moment[]} moments
 * @returns {Placed["box"]}
 */
function boxOf({ after, series }, id, moments) {
  return {
    function: id,
    cost(costs) {
      const measure = costs === after.samples ? "samples" : "weight";
      const state = series.states.find((each) => costs === after.inState(each));
      const counted = state ? moments.filter((each) => each.state === state) : moments;
      return counted.reduce((sum, each) => sum + each[measure], 0);
    },
  };
}

/**
 * @param {View} view
 * @param {number} fullWidth
 * @returns {Layout}
 */
export function layOutInTime(view, fullWidth) {
  const { tree } = view.stacks;
  const [first, end] = view.choices.range ?? [0, view.recording.slotCount];
  const scale = fullWidth / (end - first);
  /** @type {(from: number, to: number) => Span} */
  const spanOf = (from, to) => [(from - first) * scale, (to - from) * scale];

  const all = sequenceOf(view, end);
  /** @type {Placed} */
  const focus = {
    box: boxOf(view, NO_FUNCTION, all),
    parent: null,
    depth: 0,
    x: 0,
    width: fullWidth,
    narrow: [],
    waits: { runnable: [], blocked: [] },
  };
  const rows = [[focus]];
  // The list grows by the callees of each.
  const pending = [{ parent: focus, caller: 0, inside: all }];
  for (const { parent, caller, inside } of pending) {
    for (const { node, moments } of runsUnder(tree, caller, inside)) {
      const [{ from }, { to }] = [moments[0], moments[moments.length - 1]];
      const [x, width] = spanOf(from, to);
      if (width < NARROWEST) {
        extend(parent.narrow, [x, width]);
        continue;
      }
      const [box, depth] = [boxOf(view, tree.function[node], moments), parent.depth + 1];
      /** @type {Placed} */
      const placed = {
        box,
        parent,
        depth,
        x,
        width,
        narrow: [],
        waits: { runnable: [], blocked: [] },
      };
      placed.range = [Math.floor(from), Math.ceil(to)];
      for (const each of moments)
        if (each.state !== "running") extend(placed.waits[each.state], spanOf(each.from, each.to));
      (rows[depth] ??= []).push(placed);
      pending.push({ parent: placed, caller: node, inside: moments });
    }
  }
  return { rows, focus };
}
