// The tables that lead from a wait to its waker, and back.
import { NO_FUNCTION } from "page/call_tree.js";
import { nameCell } from "page/cells.js";
import { barCell, element, leadingTo } from "page/dom.js";
import { amount, whole } from "page/figures.js";
import { threadKey } from "page/threads.js";
import { wakersOf, wokenBy } from "page/waits.js";
/** @import { View } from "page/view.js" */
/** @import { Wait } from "page/waits.js" */

const MOST_ROWS = 100;

/**
 * @param {View} view
 * @param {Wait[]} waits The longest first.
 * @param {string} word Joins a reason to the other party.
 */
function rowsOf(view, waits, word) {
  const lanes = new Set(view.series.tracks.map(({ thread }) => threadKey(thread)));
  return waits.slice(0, MOST_ROWS).map(({ reason, thread, function: id, weight }) => {
    const isKnown = id !== NO_FUNCTION;
    const party = thread ? `${thread.name} ${thread.tid}` : isKnown ? "[interrupt]" : "[unknown]";
    const threads = thread && threadKey(thread);
    const follow = () =>
      view.choose({
        threads,
        selected: isKnown ? id : null,
        state: "all",
        root: null,
        down: [],
        up: [],
      });
    return element(
      "tr",
      threads !== null && lanes.has(threads) ? leadingTo(follow) : {},
      barCell(amount(weight, view.series), weight / waits[0].weight),
      element(
        "td",
        { className: "reason" },
        reason,
        element("span", { className: "faint minor" }, word),
      ),
      element("td", { className: "thread", title: party }, party),
      isKnown ? nameCell(view.profile.functions[id]) : element("td"),
    );
  });
}

/**
 * Such as "lock 200 ms · runnable 5 ms".
 * @param {View} view
 * @param {Wait[]} waits
 * @param {number} runnable
 */
function reasonsOf({ series }, waits, runnable) {
  const sums = new Map(runnable > 0 ? [["runnable", runnable]] : []);
  for (const { reason, weight } of waits) sums.set(reason, weight + (sums.get(reason) ?? 0));
  return [...sums]
    .sort((left, right) => right[1] - left[1])
    .map(([reason, weight]) => `${reason} ${amount(weight, series)}`)
    .join(" · ");
}

/**
 * Nothing if there are no waits.
 * @param {View} view
 * @param {{id: string, heading: string, word: string}} table
 * @param {Wait[]} waits
 */
function tableOf(view, { id, heading, word }, waits, runnable = 0) {
  if (waits.length === 0 && runnable === 0) return [];
  const rest = waits.length - MOST_ROWS;
  const reasons = element("span", { className: "reasons" }, reasonsOf(view, waits, runnable));
  return [
    element(
      "div",
      { id, className: "waits" },
      element("h3", {}, heading, reasons),
      element(
        "div",
        {},
        element("table", { className: "rows" }, element("tbody", {}, ...rowsOf(view, waits, word))),
        element("p", { className: "note", hidden: rest <= 0 }, `And ${whole(rest)} more.`),
      ),
    ),
  ];
}

const WOKEN = { id: "woken", heading: "Waits that it ended", word: " in" };
const OWN = { id: "own-waits", heading: "Its waits", word: " ended by" };
const SELECTION = { ...OWN, id: "selected-waits", heading: "All waits of the selection" };

/**
 * @param {View} view
 * @param {number} selected
 */
export function waitTablesOf(view, selected) {
  const { series, choices, after, isComparison } = view;
  if (!series.hasWaits || series.lacksCauses || isComparison) return [];
  const [runnable, blocked] = [after.inState("runnable"), after.inState("blocked")];
  const waitsElsewhere = [runnable, blocked].some((costs) => costs.total[selected] < costs.whole);
  const showsSelection = waitsElsewhere && (choices.range !== null || choices.threads !== null);
  return [
    ...tableOf(view, WOKEN, wokenBy(view, selected)),
    ...tableOf(view, OWN, wakersOf(view, selected), runnable.total[selected]),
    ...(showsSelection
      ? tableOf(view, SELECTION, wakersOf(view, NO_FUNCTION), runnable.whole)
      : []),
  ];
}
