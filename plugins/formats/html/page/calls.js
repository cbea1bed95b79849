// The callers and callees of a function.
import { changeCell, nameCell, shareCell } from "page/cells.js";
import { element } from "page/dom.js";
/** @import { View } from "page/view.js" */

const MOST_ROWS = 200;

/**
 * @param {View} view
 * @param {number} selected
 * @param {"callers" | "callees"} direction
 */
function neighbours(view, selected, direction) {
  const { weight, before } = view.sums;
  const [costs, oldCosts] = [weight[direction](selected), before?.[direction](selected)];
  const all = [...costs.keys()]
    .filter((id) => costs[id] > 0 || oldCosts?.[id])
    .map((id) => ({
      id,
      share: weight.share(costs[id]),
      old: before?.share(oldCosts?.[id] ?? 0) ?? 0,
    }))
    .sort((left, right) => Math.max(right.share, right.old) - Math.max(left.share, left.old));
  const largest = Math.max(
    weight.share(weight.total[selected]),
    before?.share(before.total[selected]) ?? 0,
  );
  const rows = all.slice(0, MOST_ROWS).map(({ id, share }) => {
    const follow = () => view.choose({ selected: id });
    const row = element("tr", { tabIndex: 0, onclick: follow }, shareCell(share, largest));
    row.addEventListener("keydown", ({ key }) => key === "Enter" && follow());
    if (before)
      row.append(
        changeCell(
          view.change((sums) => (sums === weight ? costs[id] : (oldCosts?.[id] ?? 0))),
          largest,
        ),
      );
    row.append(nameCell(view.profile.functions[id]));
    return row;
  });
  const note =
    all.length === 0
      ? "None was sampled."
      : all.length > MOST_ROWS
        ? `And ${all.length - MOST_ROWS} more.`
        : "";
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
      neighbours(view, selected, "callers"),
      neighbours(view, selected, "callees"),
    ),
  ];
}
