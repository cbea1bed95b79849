import { NO_FUNCTION } from "page/call_tree.js";
import { comparerOf, textsOf } from "page/change.js";
import { byId, element, placeBeside, swatch } from "page/dom.js";
import { amount, counted, percent } from "page/figures.js";
import { KIND_NAMES } from "page/names.js";
/** @import { Placed } from "page/flame_layout.js" */
/** @import { View } from "page/view.js" */

/**
 * @param {View} view
 * @param {Placed["box"]} box
 */
function changesOf(view, box) {
  const columns = [true, false].flatMap((isCount) => {
    const change = comparerOf(view, isCount)?.(box.cost);
    if (!change) return [];
    const [before, after, difference] = textsOf(view, change, isCount);
    return [
      [before, after, change.isNoise && change.size !== 0 ? `${difference} (noise)` : difference],
    ];
  });
  return ["Before", "After", "Change"].map((name, row) => [
    name,
    ...columns.map((texts) => texts[row]),
  ]);
}

/**
 * @param {View} view
 * @param {Placed["box"]} box
 */
function costsOf({ series, after }, box) {
  const { weight, samples } = after;
  /** @type {(part: number, words: string) => string[]} */
  const row = (part, words) => [percent(weight.share(part)), amount(part, series), words];
  if (!series.hasWaits) return [row(box.cost(weight), counted(box.cost(samples), "sample"))];
  return series.states.map((state) => row(box.cost(after.inState(state)), state));
}

/**
 * Describes a box beside a point of the window.
 * @param {View} view
 * @param {Placed["box"]} box
 * @param {number} x
 * @param {number} y
 */
export function showTooltip(view, box, x, y) {
  const tooltip = byId("tooltip");
  const info = box.function === NO_FUNCTION ? null : view.profile.functions[box.function];
  const rows = (view.isComparison ? changesOf : costsOf)(view, box).map((cells) =>
    element("tr", {}, ...cells.map((text) => element("td", {}, text))),
  );
  tooltip.replaceChildren(
    element("h3", {}, info?.name ?? "All samples"),
    element("table", {}, ...rows),
  );
  if (info) {
    const place = `${KIND_NAMES[info.kind]} · ${view.profile.files[info.file].name}`;
    tooltip.append(element("p", {}, swatch(info.kind), place));
  }
  tooltip.hidden = false;
  placeBeside(tooltip, x, y, 14);
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
