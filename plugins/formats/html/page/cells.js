// Cells that the tables of functions share.
import { textsOf, trendOf } from "page/change.js";
import { barCell, element, swatch } from "page/dom.js";
import { percent } from "page/figures.js";
import { shortName } from "page/names.js";
/** @import { Change } from "page/change.js" */
/** @import { FunctionInfo } from "page/data.js" */
/** @import { View } from "page/view.js" */

/**
 * For an element of the class "scoped". Where room is short the scope is cut, and the rest stays.
 * @param {string} name
 */
export function partsOf(name) {
  const [, scope = "", own] = /^((?:[^(]|\(\))*::)?(.*)$/s.exec(shortName(name)) ?? [];
  return [element("span", { className: "scope" }, scope), element("span", {}, own)];
}

/** @param {FunctionInfo} info */
export function nameOf({ name, kind }) {
  return element("div", { className: "scoped", title: name }, swatch(kind), ...partsOf(name));
}

/** @param {FunctionInfo} info */
export function nameCell(info) {
  return element("td", { className: "name", title: info.name }, nameOf(info));
}

/**
 * @param {number} share
 * @param {number} largest The share that fills the cell.
 */
export function shareCell(share, largest) {
  return barCell(share > 0 ? percent(share) : "", share / largest || 0);
}

/**
 * @param {View} view
 * @param {Change} change
 * @param {number} largest
 */
export function changeCell(view, change, largest, className = "") {
  const length = Math.abs(change.size) / largest || 0;
  return barCell(textsOf(view, change)[2], length, `${className} ${trendOf(change)}`);
}
