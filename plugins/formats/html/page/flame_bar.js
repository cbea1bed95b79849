// The bar above the flame graph: its switches, the totals and the legend.
import { comparerOf, textsOf, trendOf } from "page/change.js";
import { SAMPLES } from "page/choices.js";
import { connectCheckbox, connectSwitch } from "page/controls.js";
import { byId, element, swatch } from "page/dom.js";
import { amount, counted } from "page/figures.js";
import { KIND_NAMES, STATE_NAMES, STATES, WAITS } from "page/names.js";
/** @import { View } from "page/view.js" */

/**
 * @param {View} view
 * @returns {(Node | string)[]}
 */
function totalsOf(view) {
  const { after, series } = view;
  const { weight, samples } = after;
  const change = comparerOf(view, true)?.((costs) => costs.whole);
  if (change) {
    const [old, now, difference] = textsOf(view, change, true);
    const ratio = Math.abs((100 * change.size) / change.before);
    const sign = change.size > 0 ? "+" : "−";
    const words =
      ratio > 0 && ratio < Infinity ? `${difference} (${sign}${ratio.toFixed(1)}%)` : difference;
    return [
      element("strong", {}, `${old} → ${now} `),
      element("strong", { className: trendOf(change) }, words),
    ];
  }
  const count = counted(samples.whole, "sample");
  if (!series.hasWaits)
    return [`${count} · ${amount(weight.whole, series)}${series.isTime ? "" : " events"}`];
  const parts = series.states.map(
    (state) => `${amount(after.inState(state).whole, series)} ${state}`,
  );
  return [parts.join(" · ")];
}

/** @param {View} view */
function showLegend({ profile, isComparison, series, baseline }) {
  const present = new Set(profile.functions.map(({ kind }) => String(kind)));
  const entries = isComparison
    ? Object.entries({ grew: "Grew", unchanged: "Within noise", shrank: "Shrank" })
    : Object.entries(KIND_NAMES).filter(([kind]) => present.has(kind));
  for (const state of WAITS) {
    if (series.states.includes(state) || baseline?.states.includes(state))
      entries.push([state, STATE_NAMES[state]]);
  }
  byId("legend").replaceChildren(
    ...entries.map(([kind, name]) => element("span", {}, swatch(kind), name)),
  );
}

/** @param {View} view */
export function connectFlameBar(view) {
  connectSwitch(view, "direction", "graph", ["down", "up", "time"]);
  connectSwitch(view, "state", "state", ["all", ...STATES]);
  connectSwitch(view, "widths", "showsBefore", [true, false]);
  connectSwitch(view, "measure", "comparesCounts", [true, false]);
  connectCheckbox(view, "inlined", "inlined");
  byId("time-order").hidden = !view.hasTimeOrder;
  byId("state").hidden = view.offeredStates.length === 0;
  for (const state of WAITS) byId(`only-${state}`).hidden = !view.offeredStates.includes(state);
  byId("widths").hidden = byId("measure").hidden = !view.isComparison;
  byId("inlined-label").hidden = !view.hasInlined;

  view.watch(SAMPLES, () => byId("totals").replaceChildren(...totalsOf(view)));
  view.watch(["series"], () => showLegend(view));
}
