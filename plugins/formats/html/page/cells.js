// Cells that the tables of functions share.
import { barCell, element, swatch } from "page/dom.js";
import { percent, points, shortName } from "page/text.js";
/** @import { FunctionInfo } from "page/data.js" */

/**
 * Where room is short the scope is cut, and the function's own name stays.
 * @param {FunctionInfo} info
 */
export function nameCell({ name, kind }) {
  const [, scope = "", own] = /^((?:[^(]|\(\))*::)?(.*)$/s.exec(shortName(name)) ?? [];
  const parts = [element("span", { className: "scope" }, scope), element("span", {}, own)];
  return element(
    "td",
    { className: "name", title: name },
    element("div", {}, swatch(kind), ...parts),
  );
}

/**
 * @param {number} share
 * @param {number} largest The share that fills the cell.
 */
export function shareCell(share, largest) {
  return barCell(share > 0 ? percent(share) : "", share / largest || 0);
}

/**
 * @param {number} change
 * @param {number} largest
 */
export function changeCell(change, largest) {
  return barCell(points(change), Math.abs(change) / largest || 0, change > 0 ? "grew" : "shrank");
}
