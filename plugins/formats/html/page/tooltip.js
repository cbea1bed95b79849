import { NO_FUNCTION } from "page/call_tree.js";
import { byId, element, swatch } from "page/dom.js";
import { amount, counted, KIND_NAMES, percent, points } from "page/text.js";
/** @import { Box } from "page/boxes.js" */
/** @import { View } from "page/view.js" */

/**
 * @param {View} view
 * @param {Box} box
 * @returns {[string, string, string][]}
 */
function figuresOf(view, box) {
  const {
    series,
    sums: { weight, samples, before },
  } = view;
  const cost = box.cost(weight);
  const share = weight.share(cost);
  if (!before)
    return [[percent(share), amount(cost, series), counted(box.cost(samples), "sample")]];
  const old = box.cost(before);
  return [
    ["Before", percent(before.share(old)), amount(old, series)],
    ["After", percent(share), amount(cost, series)],
    ["Change", points(view.change(box.cost)), ""],
  ];
}

/**
 * Describes a box beside a point of the window.
 * @param {View} view
 * @param {Box} box
 * @param {number} x
 * @param {number} y
 */
export function showTooltip(view, box, x, y) {
  const tooltip = byId("tooltip");
  const info = box.function === NO_FUNCTION ? null : view.profile.functions[box.function];
  const rows = figuresOf(view, box).map((cells) =>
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
  const [gap, { offsetWidth, offsetHeight }] = [14, tooltip];
  const left = Math.max(0, Math.min(x + gap, innerWidth - offsetWidth - gap));
  const top = y + gap + offsetHeight < innerHeight ? y + gap : y - gap - offsetHeight;
  tooltip.style.translate = `${left}px ${top}px`;
}

export function hideTooltip() {
  byId("tooltip").hidden = true;
}
