// The top of the page: what was recorded, the event and the help.
import { byId, element } from "page/dom.js";
import { duration } from "page/figures.js";
import { baseName } from "page/names.js";
import { spanText } from "page/windows.js";
/** @import { View } from "page/view.js" */

/** @param {View} view */
function showFacts(view) {
  const { profile, recording, isComparison } = view;
  const { facts, slotCount, slotWidth } = recording;
  const title = isComparison
    ? `${profile.recordings[0].facts.path} → ${facts.path}`
    : facts.program ||
      baseName(facts.store || facts.path) + (facts.store && facts.path.slice(facts.store.length));
  document.title = `${title} · perfhost`;
  byId("title").textContent = title;
  const length =
    isComparison || slotCount === 0
      ? ""
      : view.hasWindows
        ? spanText(recording, [0, slotCount])
        : duration(1000 * slotCount * slotWidth);
  const system = facts.release && `Linux ${facts.release}`;
  byId("facts").textContent = [length, facts.cpu || facts.architecture, system]
    .filter(Boolean)
    .join(" · ");
}

/** @param {View} view */
function connectEvents(view) {
  const { series, recordings } = view.profile;
  const select = /** @type {HTMLSelectElement} */ (byId("event"));
  for (const index of view.offered) {
    const { event, recording } = series[index];
    const label = recordings.length > 2 ? `${event} in ${recordings[recording].facts.path}` : event;
    select.append(element("option", { value: String(index) }, label));
  }
  select.disabled = view.offered.length === 1;
  select.addEventListener("change", () => view.choose({ series: Number(select.value) }));
  view.watch(["series"], () => {
    select.value = String(view.choices.series);
    showFacts(view);
  });
}

/** @param {View} view */
export function connectHeader(view) {
  connectEvents(view);

  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("show-help").addEventListener("click", () => help.showModal());
  help.addEventListener("click", () => help.close());
}
