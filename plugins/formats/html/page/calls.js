// The callers and callees of a function.
import { changeCell, nameCell, shareCell } from "page/cells.js";
import { comparerOf, textsOf } from "page/change.js";
import { element, leadingTo } from "page/dom.js";
import { whole } from "page/figures.js";
import { memoFor } from "page/memo.js";
import { showMenu } from "page/menu.js";
import { waitTablesOf } from "page/wait_tables.js";
/** @import { Costs } from "page/costs.js" */
/** @import { View } from "page/view.js" */

const MOST_ROWS = 200;

/**
 * @param {View} view
 * @param {number} selected
 * @param {(costs: Costs) => number} costIn Of one call.
 */
function figuresOf(view, selected, costIn) {
  const [compare, { weight }] = [comparerOf(view), view.after];
  if (!compare)
    return [shareCell(weight.share(costIn(weight)), weight.share(weight.total[selected]))];
  const [change, total] = [compare(costIn), compare((costs) => costs.total[selected])];
  const shown = textsOf(view, change)[view.choices.showsBefore ? 0 : 1];
  return [
    element("td", { className: "number" }, shown),
    changeCell(view, change, Math.max(total.before, total.after)),
  ];
}

/**
 * @param {View} view
 * @param {number} selected
 * @param {"callers" | "callees"} direction
 */
function neighbours(view, selected, direction) {
  const callsIn = memoFor((/** @type {Costs} */ costs) => costs[direction](selected));
  const [now, old] = [view.after, view.before ?? view.after].map(({ weight }) => callsIn(weight));
  const ids = [...now.keys()]
    .filter((id) => now[id] > 0 || old[id] > 0)
    .sort((left, right) => Math.max(now[right], old[right]) - Math.max(now[left], old[left]));
  const rows = ids.slice(0, MOST_ROWS).map((id) => {
    return element(
      "tr",
      {
        ...leadingTo(() => view.choose({ selected: id })),
        oncontextmenu: (event) => showMenu(view, id, event),
      },
      ...figuresOf(view, selected, (costs) => callsIn(costs)[id]),
      nameCell(view.profile.functions[id]),
    );
  });
  const rest = ids.length - rows.length;
  const note = ids.length === 0 ? "None was sampled." : rest > 0 ? `And ${whole(rest)} more.` : "";
  return element(
    "div",
    { id: direction },
    element("h3", {}, direction === "callers" ? "Callers" : "Callees"),
    element("table", { className: "rows" }, element("tbody", {}, ...rows)),
    element("p", { className: "note", hidden: note === "" }, note),
  );
}

/**
 * @param {View} view
 * @param {number} selected
 */
export function callsOf(view, selected) {
  return [
    element(
      "div",
      { className: "calls" },
      ...waitTablesOf(view, selected),
      neighbours(view, selected, "callers"),
      neighbours(view, selected, "callees"),
    ),
  ];
}
