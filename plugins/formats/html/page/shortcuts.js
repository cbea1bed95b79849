// The keys that work anywhere on the page. The help in page.html lists them.
import { ACTIONS, addFilter, FILTERS, openAsRoot } from "page/actions.js";
import { byId, onKeys } from "page/dom.js";
import { searchFor } from "page/search_box.js";
import { directionOf } from "page/zoom.js";
/** @import { View } from "page/view.js" */

/**
 * Takes back one thing, from the narrowest to the widest.
 * @param {View} view
 */
function stepBack(view) {
  const { flamesOnly, graph, root, down, up, search, filters, range } = view.choices;
  const direction = directionOf(view.choices);
  if (flamesOnly) view.choose({ flamesOnly: false });
  else if (graph === "time") view.choose(range ? { range: null } : { graph: "down" });
  else if (view.choices[direction].length > 0) view.choose({ [direction]: [] });
  else if (down.length + up.length > 0) view.choose({ down: [], up: [] });
  else if (root !== null) view.choose({ root: null });
  else if (search !== "") searchFor(view, "");
  else if (filters.length > 0) view.choose({ filters: filters.slice(0, -1) });
  else view.choose({ range: null, threads: null, state: "all" });
}

/**
 * @param {View} view
 * @param {(offset: 1 | -1) => void} stepMatch
 */
export function connectShortcuts(view, stepMatch) {
  // Letters typed into these are theirs.
  for (const id of ["search", "lane-search", "help", "menu"]) {
    byId(id).addEventListener("keydown", (event) => event.stopPropagation());
  }
  /** @param {"inlined" | "flamesOnly" | "showsSource" | "showsBefore" | "comparesCounts"} key */
  const toggle = (key) => view.choose({ [key]: !view.choices[key] });
  /** @param {"up" | "time"} graph */
  const toggleGraph = (graph) =>
    view.choose({ graph: view.choices.graph === graph ? "down" : graph });
  onKeys(document.body, {
    "/": () => byId("search").focus(),
    "?": () => byId("show-help").click(),
    ".": () => stepMatch(1),
    ",": () => stepMatch(-1),
    1: () => byId("timeline").focus(),
    2: () => byId("flames").focus(),
    3: () => byId("functions").focus(),
    4: () => byId("details").focus(),
    b: () => view.isComparison && toggle("showsBefore"),
    c: () => view.isComparison && toggle("comparesCounts"),
    e: () =>
      view.choose({
        series: view.offered[view.offered.indexOf(view.choices.series) + 1] ?? view.offered[0],
      }),
    f: () => toggle("flamesOnly"),
    i: () => toggleGraph("up"),
    n: () => view.hasInlined && toggle("inlined"),
    r: () => openAsRoot(view, view.selected, "down"),
    R: () => openAsRoot(view, view.selected, "up"),
    s: () => toggle("showsSource"),
    t: () => byId("theme").click(),
    w: () => view.hasTimeOrder && toggleGraph("time"),
    ArrowDown: ({ target }) => target === document.body && byId("flames").focus(),
    Escape: () => stepBack(view),
  });
  for (const action of ACTIONS) {
    const { key } = FILTERS[action];
    onKeys(document.body, {
      [key]: () => addFilter(view, view.selected, action, "function"),
      [key.toUpperCase()]: () => addFilter(view, view.selected, action, "file"),
    });
  }
}
