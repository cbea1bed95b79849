// The bar above the flame graph: its switches, what is selected, and the legend.
import { threadsNamed } from "page/costs.js";
import { byId, element, swatch, twoWaySwitch } from "page/dom.js";
import { amount, counted, duration, KIND_NAMES, percent } from "page/text.js";
import { SAMPLES } from "page/view.js";
/** @import { Threads } from "page/costs.js" */
/** @import { Profile } from "page/data.js" */
/** @import { View } from "page/view.js" */

/**
 * @param {string} id
 * @param {string | null} text Null hides it.
 */
function setChip(id, text, title = "") {
  Object.assign(byId(id), { hidden: text === null, textContent: text, title });
}

/** @param {View} view */
function showSelection({ choices: { range, threads }, sums, series, recording, profile }) {
  const now = amount(sums.weight.whole, series);
  byId("totals").textContent = sums.before
    ? `${amount(sums.before.whole, series)} → ${now}`
    : `${counted(sums.samples.whole, "sample")} · ${now}${series.isTime ? "" : " events"}`;

  const times = range?.map((slot) => slot * recording.slotWidth);
  const option = times?.map((time) => ((recording.start + time) / 1e6).toFixed(6)).join(",");
  setChip(
    "range",
    times?.map((time) => duration(1000 * time, 4)).join(" – ") ?? null,
    `--time ${option}`,
  );

  showThreads(profile, threads);
}

/**
 * @param {Profile} profile
 * @param {Threads} threads
 */
function showThreads({ series }, threads) {
  const all = series.flatMap(({ tracks }) => tracks).map(({ thread }) => thread);
  const one = all.find((thread) => threadsNamed(thread) === threads);
  if (!one) return setChip("thread", threads && `All of ${threads.slice("* ".length)}`);
  const isRenamed = all.some(({ name, tid }) => tid === one.tid && name !== one.name);
  const byName = isRenamed ? ` --comms '${one.name.replaceAll("'", "'\\''")}'` : "";
  setChip("thread", `${one.name} ${one.tid}`, `--tid ${one.tid}${byName}`);
}

/** @param {View} view */
function showLegend({ profile, isComparison }) {
  const present = new Set(profile.functions.map(({ kind }) => String(kind)));
  const entries = isComparison
    ? [
        ["shrank", "Shrank"],
        ["grew", "Grew"],
      ]
    : Object.entries(KIND_NAMES).filter(([kind]) => present.has(kind));
  byId("legend").append(...entries.map(([kind, name]) => element("span", {}, swatch(kind), name)));
}

/** @param {View} view */
export function connectFlameBar(view) {
  const setDirection = twoWaySwitch("direction", (inverted) => view.choose({ inverted }));
  view.watch(["inverted"], () => setDirection(view.choices.inverted));

  byId("widths").hidden = !view.isComparison;
  const setWidths = twoWaySwitch("widths", (isAfter) => view.choose({ widthsBefore: !isAfter }));
  view.watch(["widthsBefore"], () => setWidths(!view.choices.widthsBefore));

  byId("measure").hidden = !view.isComparison;
  const setMeasure = twoWaySwitch("measure", (comparesCounts) => view.choose({ comparesCounts }));
  view.watch(["comparesCounts"], () => setMeasure(view.choices.comparesCounts));

  const inlined = /** @type {HTMLInputElement} */ (byId("inlined"));
  byId("inlined-label").hidden = !view.hasInlined;
  inlined.addEventListener("change", () => view.choose({ inlined: inlined.checked }));
  view.watch(["inlined"], () => (inlined.checked = view.choices.inlined));

  view.watch(SAMPLES, () => showSelection(view));
  view.watch([...SAMPLES, "search"], () => {
    const { matches, sums } = view;
    setChip(
      "matched",
      matches && `${percent(sums.weight.share(sums.weight.including(matches)))} matched`,
    );
  });
  byId("range").addEventListener("click", () => view.choose({ range: null }));
  byId("thread").addEventListener("click", () => view.choose({ threads: null }));
  byId("matched").addEventListener("click", () => view.choose({ search: "" }));
  showLegend(view);
}
