// A chip for each thing that narrows the view. A click takes it back.
import { FILTERS } from "page/actions.js";
import { partsOf } from "page/cells.js";
import { BOXES } from "page/choices.js";
import { byId, element } from "page/dom.js";
import { duration, percent } from "page/figures.js";
import { shortName } from "page/names.js";
import { searchFor } from "page/search_box.js";
import { describeThreads } from "page/threads.js";
import { selectionOf, spanText } from "page/windows.js";
import { directionOf } from "page/zoom.js";
/** @import { View } from "page/view.js" */

/**
 * @param {string} id
 * @param {string | [words: string, name: string]} label
 * @param {string} title
 * @param {() => void} onclick
 */
function chip(id, label, title, onclick) {
  const parts =
    typeof label === "string"
      ? [element("span", {}, label)]
      : [element("span", {}, `${label[0]} `), ...partsOf(label[1])];
  return element("button", { id, className: "chip scoped", title, onclick }, ...parts);
}

/** Each has, as its title, the options that give `report` the same samples. @param {View} view */
export function* selectionChips(view) {
  const { choices, recording, profile, series } = view;
  const threads = choices.threads === null ? null : describeThreads(profile, choices.threads);
  const selection = view.hasWindows
    ? `-i ${selectionOf(recording, choices.range, threads?.labels ?? {})}`
    : null;
  if (choices.range && selection) {
    const text = spanText(recording, choices.range);
    yield chip("range", text, selection, () => view.choose({ range: null }));
  } else if (choices.range) {
    const times = choices.range.map((slot) => slot * recording.slotWidth);
    const text = times.map((time) => duration(1000 * time, 4)).join(" – ");
    const option = times.map((time) => ((recording.start + time) / 1e6).toFixed(6)).join(",");
    // In a recording of 1.0, `report` puts the whole of a wait at its end.
    yield chip("range", text, series.lacksCauses ? "" : `--time ${option}`, () =>
      view.choose({ range: null }),
    );
  }
  if (threads)
    yield chip("thread", threads.label, selection ?? threads.options, () =>
      view.choose({ threads: null }),
    );
}

/** @param {View} view */
function filterChips(view) {
  const { functions, files } = view.profile;
  const { filters } = view.choices;
  return filters.map((filter, index) => {
    const { name } = (filter.scope === "file" ? files : functions)[filter.id];
    const remove = () => view.choose({ filters: filters.filter((each) => each !== filter) });
    return chip(`filter-${index}`, [FILTERS[filter.action].name, name], name, remove);
  });
}

/** @param {View} view */
function* zoomChips(view) {
  const { choices } = view;
  if (choices.graph === "time") return;
  const { functions } = view.profile;
  if (choices.root !== null) {
    const [{ name }, words] = [
      functions[choices.root],
      choices.graph === "up" ? "Callers of" : "Callees of",
    ];
    yield chip("root", [words, name], name, () => view.choose({ root: null, down: [], up: [] }));
  }
  for (const direction of /** @type {const} */ (["down", "up"])) {
    const names = choices[direction].map((id) => shortName(functions[id].name));
    if (names.length === 0) continue;
    const isOwn = direction === directionOf(choices);
    const words = isOwn ? "Zoomed to" : direction === "down" ? "Under" : "Through";
    const path = names.join(direction === "down" ? " → " : " ← ");
    yield chip(isOwn ? "reset-zoom" : "other-zoom", [words, names[names.length - 1]], path, () =>
      view.choose({ [direction]: [] }),
    );
  }
}

/** @param {View} view */
function* searchChips(view) {
  const [{ matches }, { weight }] = [view.found, view.shown];
  if (!matches) return;
  const text = `${percent(weight.share(weight.including(matches)))} matched`;
  yield chip("matched", text, "The share of stacks that have a match", () => searchFor(view, ""));
}

/** @param {View} view */
export function connectChips(view) {
  const kinds = [selectionChips, filterChips, zoomChips, searchChips];
  view.watch([...BOXES, "search"], () =>
    byId("chips").replaceChildren(...kinds.flatMap((chipsOf) => [...chipsOf(view)])),
  );
}
