// Why threads waited, and who woke them.
import { NO_FUNCTION } from "page/call_tree.js";
import { REASONS } from "page/names.js";
import { isAmong, threadKey, tracksOf } from "page/threads.js";
/** @import { Selection } from "page/costs.js" */
/** @import { Cause, Thread, Track } from "page/data.js" */
/** @import { View } from "page/view.js" */

/**
 * @typedef {object} Wait Blocked time, by its reason and the party at its other end.
 * @property {string} reason
 * @property {Thread | null} thread
 * @property {number} function
 * @property {number} weight
 */

/**
 * The function that made the call. What is inlined there is mostly a library's wrapper.
 * @param {View} view
 * @param {Cause} cause
 */
function wakerOf({ profile, stacks: { tree } }, { wakerNode }) {
  let node = wakerNode;
  while (node > 0 && profile.isInlined[node]) node = profile.tree.parent[node];
  return tree.function[tree.nodeOf[node]];
}

/** @param {Cause} cause */
function reasonOf({ reason }) {
  return REASONS[reason] ?? REASONS[0];
}

/**
 * By cause: whether its waker is this function, in one of the selected threads.
 * @param {View} view
 * @param {number} id
 */
function causedBy(view, id) {
  const key = view.choices.threads;
  const tracks = view.series.tracks.filter(({ thread }) => isAmong(key, thread));
  const threads = new Set(tracks.map(({ thread }) => threadKey(thread)));
  return view.series.causes.map(
    (cause) =>
      cause.waker !== null && wakerOf(view, cause) === id && threads.has(threadKey(cause.waker)),
  );
}

/**
 * To wake takes so little time that such a function may have no samples.
 * @param {View} view
 * @param {number} id
 */
export function isWaker(view, id) {
  return view.series.causes.length > 0 && causedBy(view, id).includes(true);
}

/**
 * Visits the cells of blocked time that lie in the selected range.
 * @param {View} view
 * @param {Selection["threads"]} threads
 * @param {(track: Track, node: number, cause: number, weight: number) => void} visit
 */
function forEachBlocked({ series, choices, stacks: { tree, isDropped } }, threads, visit) {
  const [first, last] = choices.range ?? [0, Infinity];
  const { slot, node, cause, weight } = series.cells;
  for (const track of tracksOf(series, { threads, state: "blocked" })) {
    for (let cell = track.begin; cell < track.end && slot[cell] < last; ++cell) {
      if (slot[cell] >= first && weight[cell] > 0 && !isDropped?.[node[cell]])
        visit(track, tree.nodeOf[node[cell]], cause[cell], weight[cell]);
    }
  }
}

/**
 * Adds up those that are alike, and puts the longest first.
 * @param {Wait[]} waits
 */
function merged(waits) {
  /** @type {Map<string, Wait>} */
  const sums = new Map();
  for (const wait of waits) {
    const key = `${wait.reason}:${wait.function}:${wait.thread && threadKey(wait.thread)}`;
    sums.set(key, { ...wait, weight: wait.weight + (sums.get(key)?.weight ?? 0) });
  }
  return [...sums.values()].sort((left, right) => right.weight - left.weight);
}

/**
 * The selected blocked time, by its wakers.
 * @param {View} view
 * @param {number} id Only in this function and what it calls, unless it is NO_FUNCTION.
 */
export function wakersOf(view, id) {
  const { series, choices, stacks } = view;
  if (choices.state !== "all" && choices.state !== "blocked") return [];
  const isInside = new Uint8Array(stacks.tree.size);
  for (const node of id === NO_FUNCTION ? [0] : stacks.tree.outermost(id))
    isInside.fill(1, node, stacks.tree.end[node]);
  const weights = new Float64Array(series.causes.length);
  forEachBlocked(view, choices.threads, (_, node, cause, weight) => {
    weights[cause] += isInside[node] * weight;
  });
  return merged(
    series.causes.flatMap((cause, index) =>
      weights[index] > 0
        ? {
            reason: reasonOf(cause),
            thread: cause.waker,
            function: wakerOf(view, cause),
            weight: weights[index],
          }
        : [],
    ),
  );
}

/**
 * The blocked time of any thread that a function ended, by who waited.
 * @param {View} view
 * @param {number} id
 */
export function wokenBy(view, id) {
  const isOwn = causedBy(view, id);
  /** @type {Wait[]} */
  const waits = [];
  if (!isOwn.includes(true)) return waits;
  forEachBlocked(view, null, ({ thread }, node, cause, weight) => {
    if (!isOwn[cause]) return;
    const reason = reasonOf(view.series.causes[cause]);
    waits.push({ reason, thread, function: view.stacks.tree.function[node], weight });
  });
  return merged(waits);
}
